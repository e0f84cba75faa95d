; Both constants see the last value of the variable.
.equ first = level + 8
.equ second = level + 2
        .dw first, second
.set level = 3

; avr-as misreads a symbol that is a sum, or another name, of something that it does not know yet.
.equ room = 50 - used
.equ total = used + spare
.equ scaled = used * 2
.equ next = scaled + 1
.equ inside = table + used
        .dw room * 1, total & 0xff, next, inside, inside + 1
        .db low(room), low(inside * 2)
table:  .db "odd"
middle: nop
.org 0x20
last:   nop
.equ length = last - table
.equ longer = length + 1
.equ rest = 0x100 - length
        .dw longer, rest / 2, middle
.equ used = 3
.equ spare = 4

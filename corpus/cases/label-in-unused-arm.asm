; The label is only in the condition and the unused arm, but avr-as waits for it all the same.
        nop
.org 8
here:   nop
.equ rest = 100 - (here < 4 ? (here) : 7)
        .dw rest * 3

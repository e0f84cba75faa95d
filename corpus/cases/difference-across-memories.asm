; Each address is converted on its own here, so the constant is a deferred sum.
        .dw apart * 3
.eseg
saved:  .db 1
.cseg
.org 8
start:  ret
.equ apart = saved - start + 100

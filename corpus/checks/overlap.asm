.org 1
        nop
.org 0
        nop
        nop                     ; expect: overlap

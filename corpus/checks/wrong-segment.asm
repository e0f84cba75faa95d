.dseg
        .byte 1
        nop                     ; expect: wrong-segment

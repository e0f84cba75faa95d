; run: translate --module --export start
.include "m328Pdef.inc"
.equ counter = 0x200
.dseg
movable: .byte 1
.cseg
start:  sts movable, r1
        sts UDR0, r1
        sts counter, r1         ; expect: fixed-ram
        ret

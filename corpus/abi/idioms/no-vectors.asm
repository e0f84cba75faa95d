; A program without interrupts may have routines where the vectors would be.
.device ATmega8
.equ INT_VECTORS_SIZE = 19
        rjmp start
blink:  sbi 0x18, 0
        ret
unused: rjmp blink
start:  ldi r16, 0x5f
        out 0x3d, r16
        ; Ports 0x3b and 0x3c are GICR and nothing here, not RAMPZ and EIND.
forever:
        rcall blink
        rcall enables
        rjmp forever
enables:
        out 0x3b, r24
        out 0x3c, r24
        reti

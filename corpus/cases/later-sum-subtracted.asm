; A sum of symbols from further down is subtracted or negated.
.equ    waiting = top + 1
.macro  take
        subi r16, -(@0)
        .dw 100 - (@0 + 1)
.endm
        subi r16, -(top - bottom)
        ldi r16, 30 - (top + 3)
        ldi r16, 30 - (waiting + 3)
        ldi r16, low(-(top + 3) - 4)
        ldi r16, low(-(top + bottom))
        ldi r16, high(1000 - (top + bottom))
        adiw r24, 40 - (top + 1)
        take top + 2
        .db 256 - (top + 1), top - (bottom + bottom)
        .dw -(top + bottom), 0 - (-second + third - 118)
        .dd 1 - (top*2 + bottom*2)
        lds r16, buffer - (top + bottom)
        ldi r30, low(second*2 - (top + bottom))
        rjmp third - (top - bottom)
second: nop
third:  nop
.equ    top = 7
.equ    bottom = 5
.dseg
buffer: .byte 2

; A loop that waits for a handler to set a register does end, so what follows it is checked.
.device ATmega8
        rjmp start
        rjmp tick
start:  rcall waits
        rjmp start
waits:                  ; expect: r1-not-zero r1
        clr r24
again:  tst r24
        breq again
        mul r24, r24
        ret
returns_early:          ; expect: r1-not-zero r1
        sbis 0x16, 0
        ret
        clr r24
poll:   sbrs r24, 0
        rjmp poll
        mul r24, r24
        ret
tick:                   ; expect: isr-register-clobbered r24
        ldi r24, 1
        reti

; run: translate --module --export start
start:  ldi r24, low(table * 2)
        ldi r25, low(table / 3) ; expect: cannot-move
        ret
table:  .dw 1

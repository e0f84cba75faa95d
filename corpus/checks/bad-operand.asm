        ldi r16, 1
        ldi r15, 1              ; expect: bad-operand

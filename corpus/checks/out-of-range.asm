        ldi r16, -256
        ldi r16, 256            ; expect: out-of-range

        ldi r16, 1 +            ; expect: syntax
.if 0
        ldi r16, 1 +
.endif

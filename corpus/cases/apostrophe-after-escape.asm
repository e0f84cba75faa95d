; After an escape, avr-as would drop this apostrophe in a macro.
.macro text
        .db 10, "it's", 13
.endm
        text

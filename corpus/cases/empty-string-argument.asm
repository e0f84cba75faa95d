; An empty string alone in .db is a zero word, also as an argument.
.macro text
        .db @0
.endm
        text "ab"
        text ""
        nop

.macro text
        .db @0, 0
        .db "/*", "\0/**/", "@0"
        .db "\0/*"              ; expect: avrasm2-defect
.endm
.macro greet
        text "a@1"
        text "a@0"              ; expect: avrasm2-defect
.endm
        greet 1

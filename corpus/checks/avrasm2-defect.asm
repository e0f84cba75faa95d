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
#if 0
#else   nop                     ; expect: avrasm2-defect
#endif  // nop
.include "empty.inc" nop        ; expect: avrasm2-defect
#pragma overlap error nop       ; expect: avrasm2-defect
#pragma AVRPART MEMORY EEPROM 64 .db 1, 2 ; expect: avrasm2-defect
before:
.ifdef before
.endif
beside: .ifdef beside           ; expect: avrasm2-defect
.endif
.set passes = passes + 1        ; expect: avrasm2-defect
.set passes = passes + 1
        .dd log2(0)             ; expect: avrasm2-defect
        .dd log2(1)

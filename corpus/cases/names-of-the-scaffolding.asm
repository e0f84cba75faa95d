; cpp must not put these names into the lines that the translation adds.
.def Lblock = r16
.def check = r17
.def empty = r18
#define fill 3
#define unplaced 4
#define DEBUG 1
.macro text
        .db @0
.endm
.org 0x100
        ldi Lblock, fill
        mov check, empty
        text "a"
.if PC & 1
        nop
.endif
.ifndef debug
        sei
.endif
.org 0x80
below:
.eseg
.org unplaced
        .db 1

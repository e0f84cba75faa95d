; The `*2` doubles only the last term of each body.
#define ENTRY table+1
#define SAME ENTRY
#define FIELD record+1
#define PASSED table+2
.macro load
        ldi r16, low(@0*2)
.endm
        nop
table:  load PASSED
        .dw ENTRY*2, SAME*2, FIELD*2, 10-FIELD
.dseg
record: .byte 2

; strlen of a parameter and of a #define.
#define TITLE "a\b"
.macro counted
.if strlen(@0) % 2
.db strlen(@0), @0
.else
.db strlen(@0), @0, 0xff
.endif
.endm
 counted "odd"
 counted "even"
 counted TITLE
.dw strlen(TITLE)

; A condition on a #define leaks the lines after it, even from inside a false branch.
#define A 0
.if 0
.dw 1
.if A
.dw 2
.else
.dw 3
.endif
.elif A
.dw 4
.else
.dw 5
.endif

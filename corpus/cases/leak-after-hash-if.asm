; A preprocessor conditional makes AVRASM2 forget that it is in a false branch.
.if 0
.dw 1
#if 1
.dw 2
#endif
.dw 3
.if 1
.dw 4
.endif
.dw 5
.else
.dw 6
.endif

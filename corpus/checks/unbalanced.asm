.if 1
.endif
.endif                          ; expect: unbalanced

.if 0
.include "absent.inc"
.endif
.include "absent.inc"           ; expect: include-not-found

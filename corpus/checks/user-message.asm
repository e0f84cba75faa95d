.if 0
.error "not this one"
.endif
.error "no board is chosen"     ; expect: user-message

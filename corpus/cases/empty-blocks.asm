; An .org may place nothing, inside other code or beyond the end.
.org 0x10
start: nop
 nop
.dw inside, beyond, before
.org 0x11
inside:
.org 2
before:
.org 0x80
beyond:
.if PC != 0x80
.error "lost"
.endif

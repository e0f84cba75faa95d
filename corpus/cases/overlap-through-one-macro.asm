; One macro line places the default, a replacement, and the replacement of that.
.include "m16def.inc"
.macro vector
.org @0
 jmp @1
.endm
.overlap
 vector 0, idle
 vector 2, idle
 vector 4, idle
 vector 2, first
.nooverlap
 vector 2, second
.org 6
idle: reti
first: reti
second: reti

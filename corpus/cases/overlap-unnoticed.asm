; AVRASM2 checks only the last address of a block, so a jmp may replace a shorter default.
.include "m16def.inc"
.org 2
 rcall default
.org 4
 rcall default
default: ret
.org 2
 jmp default

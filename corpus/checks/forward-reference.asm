.equ early = 4
.org early
.org late                       ; expect: forward-reference
.equ late = 8

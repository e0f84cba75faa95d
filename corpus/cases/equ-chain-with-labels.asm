; Any label that is not 0 gives AVRASM2 a fourth pass, which settles one more link of a chain.
.dw a
.equ a = b + 5
.equ b = later + 2
later:  nop

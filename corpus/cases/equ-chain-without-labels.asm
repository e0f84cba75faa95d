; With three passes the chain does not settle: AVRASM2 stores 12 for a, not 30.
.equ a = b + 5
.equ b = c + 7
.equ c = d + 3
.equ d = 15
.dw a, b

; AVRASM2 drops some characters that start no token.
.equ# one = 1
...
.dw one, 2
`

.equ r32 = 1
.equ low = 1                    ; expect: reserved-name

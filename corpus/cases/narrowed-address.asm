; A symbol keeps 32 bits, also when it holds an address.
start:  nop
.equ far = start + 0x100000001
        .dq far
.set step = start
.set step = 0x170000E00A >> 2
.set step = step + 3
        .dw low(step / 6)

; A symbol keeps 32 bits, also when it holds an address.
start:  nop
.equ far = start + 0x100000001
        .dq far

; The first block is empty, and the second starts at the same address.
.org 0x3800
.org (PC + 15) & ~15
        rjmp PC

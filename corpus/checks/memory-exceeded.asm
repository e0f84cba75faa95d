.include "tn13def.inc"
.org FLASHEND
        nop
        nop                     ; expect: memory-exceeded

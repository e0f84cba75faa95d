.include "tn13def.inc"
        movw r0, r2
        mul r0, r2              ; expect: unsupported-instruction

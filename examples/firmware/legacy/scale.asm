; Scales a sample by a fixed gain, in the registers that the old firmware used.
.include "m328Pdef.inc"
.include "lib/math.inc"

scale:                          ; r17 = r16 * GAIN / 256
        mul_fraction r17, r16, GAIN
        ret

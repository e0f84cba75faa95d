.include "lib/gain table.inc"

.macro mul_fraction             ; result, value, constant
        ldi @0, @2
        mul @0, @1
        mov @0, r1
.endmacro

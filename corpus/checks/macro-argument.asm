.macro load
        ldi @0, @1              ; expect: macro-argument
.endm
        load r16, 1, 2
        load r16

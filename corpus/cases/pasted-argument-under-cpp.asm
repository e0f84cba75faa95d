; cpp must not replace an argument before it is pasted, though an alias or a #define has its spelling.
.def A = r16
#define B 5
.equ PORTA = 3
.equ PORTB = 4
.equ PORT5 = 6
.macro pin_on
        sbi PORT@0, 1
.endm
        pin_on A
        pin_on b
        ldi A, B

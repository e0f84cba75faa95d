; The first board: an ATmega8 on its internal oscillator.
.include "m8def.inc"

.equ XTAL        = 8_000_000
.equ BUTTON_PORT = PORTD
.equ BUTTON      = PD2
.equ SPEAKER     = PB1          ; OC1A
.equ EE_ADDRESS  = EEARL

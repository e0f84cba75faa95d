; The cheaper board: an ATtiny2313 with a 4 MHz resonator.
.include "tn2313def.inc"

.equ XTAL        = 4_000_000
.equ BUTTON_PORT = PORTB
.equ BUTTON      = PB0
.equ SPEAKER     = PB3          ; OC1A
.equ EE_ADDRESS  = EEAR

; Blinks the LED of an Arduino Uno once a second.

.include "m328Pdef.inc"

.equ LED    = PB5
.equ ROUNDS = 31                ; half a second at 16 MHz
.def temp   = r16

.cseg
.org 0
        rjmp    reset

.org INT_VECTORS_SIZE
reset:  ldi     temp, high(RAMEND)
        out     SPH, temp
        ldi     temp, low(RAMEND)
        out     SPL, temp
        sbi     DDRB, LED

loop:   sbi     PINB, LED       ; writing to PINB toggles the pin
        rcall   delay
        rjmp    loop

; Each round takes 65536 * 4 cycles.
delay:  ldi     temp, ROUNDS
        clr     r24
        clr     r25
wait:   sbiw    r25:r24, 1
        brne    wait
        dec     temp
        brne    wait
        ret

; A flickering lamp. On every fourth overflow of timer 0, port B gets a new brightness.
; Assemble with -i and the device file of an ATmega328P, an ATmega2560 or an ATmega8.

.def zero      = r2
.def ticks     = r3             ; counted up by the timer's handler
.def sreg_save = r4
.def temp      = r16
.def level     = r17

.equ TICKS_PER_STEP = 4

.ifdef TCCR0B
.equ TIMER_CONTROL = TCCR0B + 0x20
.equ TIMER_MASK    = TIMSK0
.else
.equ TIMER_CONTROL = TCCR0 + 0x20
.equ TIMER_MASK    = TIMSK + 0x20
.endif

.dseg
seed:   .byte 2

.cseg
.org 0
        rjmp reset
.org OVF0addr
        rjmp timer_overflow

.org INT_VECTORS_SIZE
reset:  ldi  temp, low(RAMEND)
        out  SPL, temp
        ldi  temp, high(RAMEND)
        out  SPH, temp
        clr  zero
        rcall setup
loop:   rcall wait_step
        rcall next_random
        rcall shade
        out  PORTB, level
        rjmp loop

setup:  clr  ticks
        ldi  temp, 0xe1
        sts  seed, temp
        ldi  temp, 0xac
        sts  seed+1, temp
        ser  temp
        out  DDRB, temp
        ldi  temp, 1<<CS01
        sts  TIMER_CONTROL, temp
        ldi  temp, 1<<TOIE0
        sts  TIMER_MASK, temp
        sei
        ret

wait_step:
        ldi  temp, TICKS_PER_STEP
wait:   cp   ticks, temp
        brlo wait
        clr  ticks
        ret

; Steps a 16-bit shift register. Out: level = its low byte.
next_random:
        lds  level, seed
        lds  temp, seed+1
        lsr  temp
        ror  level
        brcc store_seed
        ldi  ZL, 0xb4
        eor  temp, ZL
store_seed:
        sts  seed, level
        sts  seed+1, temp
        ret

; In: level = a random byte. Out: level = seven eighths of the curve's value for it.
shade:  andi level, 7
        ldi  ZL, low(curve*2)
        ldi  ZH, high(curve*2)
        add  ZL, level
        adc  ZH, zero
        lpm  level, Z
        ldi  temp, 224
        mul  level, temp
        mov  level, r1
        ret

timer_overflow:
        in   sreg_save, SREG
        inc  ticks
        out  SREG, sreg_save
        reti

curve:  .db 40, 72, 104, 136, 168, 200, 232, 255

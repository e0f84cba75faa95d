; A vector table with no .org, whose last handler stands in the table itself.
; lint: --export start
.device ATtiny13
        rjmp start
        rjmp on_int0
        reti
        rjmp on_overflow
        rjmp start
        nop
on_compare:             ; expect: isr-register-clobbered r18
        ldi r18, 1
        reti
on_int0:                ; expect: isr-wrong-return
        sbi 0x18, 0
        ret
on_overflow:            ; expect: isr-sreg-clobbered C
        sec
        reti
start:  sei
idle:   rjmp idle

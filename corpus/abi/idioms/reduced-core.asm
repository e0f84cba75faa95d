; On the reduced core r16 is scratch, r17 is zero, and only r18, r19 and Y are call-saved.
; lint: --import 'void tick(void)'
.device ATtiny10
#pragma AVRPART CORE CORE_VERSION AVR8L_0
#pragma AVRPART MEMORY PROG_FLASH 1024
#pragma AVRPART MEMORY INT_SRAM SIZE 32
#pragma AVRPART MEMORY INT_SRAM START_ADDR 0x40
        rjmp start
        rjmp on_pin
        rjmp on_timer
start:  rjmp start

on_pin:                 ; expect: isr-assumes-r1-zero r17
        out 0x02, r17
        reti
on_timer:
        push r16
        in r16, 0x3f
        push r17
        ldi r17, 0
        sts 0x40, r17
        pop r17
        out 0x3f, r16
        pop r16
        reti

uses_scratch:
        ldi r16, 1
        ldi r20, 2
        ret
uses_zero:              ; expect: r1-not-zero r17
        ldi r17, 1
        ret
counts_in_zero:
        ldi r17, 8
turn:   dec r17
        brne turn
        ret
uses_saved:             ; expect: call-saved-clobbered r18 r19
        ldi r18, 1
        ldi r19, 1
        ret
saves_in_ram:
        sts 0x41, r18
        ldi r18, 1
        lds r18, 0x41
        ret
; Address 18 is a port here, not a register.
writes_port:
        ldi r30, 18
        ldi r31, 0
        st Z, r24
        ret
; All RAM lies below 256, so SPL is the whole stack pointer.
has_frame:
        in r30, 0x3d
        subi r30, 4
        out 0x3d, r30
        subi r30, -4
        out 0x3d, r30
        ret
keeps_in_saved:
        push r18
        ldi r18, 3
        rcall tick
        out 0x02, r18
        pop r18
        ret
keeps_in_scratch:       ; expect: clobbered-by-call r16
        ldi r16, 3
        rcall tick
        out 0x02, r16
        ret

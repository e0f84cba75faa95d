; Saves that are recognised by their outcome, and some that only look like saves.
.device ATmega328P
.equ GPIOR0 = 0x1e
.equ EECR = 0x1f
.equ EEDR = 0x20
.equ SPDR = 0x2e
.dseg
.org 0x100
spare:  .byte 2
flag:   .byte 1
.cseg
in_gpior:
        out GPIOR0, r16
        clr r16
        in r16, GPIOR0
        ret
transfers_by_spi:       ; expect: call-saved-clobbered r16
        out SPDR, r16
        in r16, SPDR
        ret
in_eedr:
        out EEDR, r16
        clr r16
        in r16, EEDR
        ret
reads_eeprom:           ; expect: call-saved-clobbered r16
        out EEDR, r16
        sbi EECR, 0
        in r16, EEDR
        ret
by_helpers:
        rcall stow
        clr r5
        rcall fetch
        ret
stow:   sts spare, r5
        ret
fetch:                  ; expect: call-saved-clobbered r5
        lds r5, spare
        ret
slot_reused:            ; expect: call-saved-clobbered r6
        sts spare, r6
        rcall stow
        lds r6, spare
        ret
; A handler sets the flag, so the code after the loop does run.
waits:                  ; expect: call-saved-clobbered r7
        sts flag, r1
wait:   lds r24, flag
        tst r24
        breq wait
        clr r7
        ret
clears_on_one_path:
        sbrc r24, 0
        clr r1
        ret
steps_back:
        rcall step
        rcall step
        sbiw r28, 2
        ret
step:                   ; expect: call-saved-clobbered r28 r29
        ld r0, Y+
        ret
inverts_twice:
        com r8
        out 0x05, r8
        com r8
        ret
even:                   ; expect: call-saved-clobbered r9
        dec r24
        breq PC+2
        rcall odd
        ret
odd:                    ; expect: call-saved-clobbered r9
        rcall even
        inc r9
        ret
in_callers_buffer:
        movw r30, r24
        st Z+, r10
        st Z+, r11
        movw r10, r22
        ld r11, -Z
        ld r10, -Z
        ret
crossed_in_buffer:      ; expect: call-saved-clobbered r10 r11
        movw r30, r24
        st Z+, r10
        st Z+, r11
        ld r10, -Z
        ld r11, -Z
        ret
adds_and_subtracts:
        add r12, r24
        out 0x05, r12
        sub r12, r24
        ret
exchanges_twice:
        rcall exchange_by_eor
exchange_by_eor:        ; expect: call-saved-clobbered r13
        eor r13, r24
        eor r24, r13
        eor r13, r24
        ret
clears_if_needed:
        mul r24, r22
        ldi r20, 0
        cpse r20, r1
        and r1, r20
        ret
guards_null:
        clr r30
        clr r31
        cp r30, r1
        cpc r31, r1
        breq PC+2
        std Z+1, r24
        ret
indexes_and_returns:
        add r28, r24
        adc r29, r1
        ld r22, Y
        sub r28, r24
        sbc r29, r1
        ret
forgets_the_carry:      ; expect: call-saved-clobbered r29
        add r28, r24
        adc r29, r1
        sub r28, r24
        sub r29, r1
        ret

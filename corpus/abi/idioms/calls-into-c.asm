; Calls of names that C defines, with and without a prototype.
; lint: --import 'void show(uint8_t b)' --import 'uint8_t poll(void)' --import anything
; lint: --import 'void wrapped(uint8_t b @ r16)' --replace 'void pause(void)'
.device ATmega328P
clears_first:
        mul r20, r22
        mov r24, r0
        clr r1
        rjmp show
calls_dirty:            ; expect: r1-not-zero-at-call r1
        mul r20, r22
        rcall show
        clr r1
        ret
jumps_dirty:            ; expect: r1-not-zero-at-call r1; r1-not-zero r1
        mul r20, r22
        rjmp show
dirty_through_callee:   ; expect: r1-not-zero-at-call r1
        mul r20, r22
        rcall clears_nothing
        clr r1
        ret
clears_nothing:
        rcall show
        ret
reads_result:
        rcall poll
        out 0x05, r24
        ret
reads_beside_result:    ; expect: clobbered-by-call r25
        rcall poll
        out 0x05, r25
        ret
may_be_result:
        rcall anything
        out 0x05, r18
        ret
never_result:           ; expect: clobbered-by-call r26 r27
        rcall anything
        ld r24, X
        ret
passes_stale:           ; expect: clobbered-by-call r24
        rcall show
        rjmp show
saves_stale:
        rcall show
        push r30
        pop r30
        ret
stale_in_callee:        ; expect: clobbered-by-call r22
        rcall show
        rcall takes_r22
        ret
takes_r22:
        out 0x05, r22
        ret
stale_from_callee:      ; expect: clobbered-by-call r22
        rcall clears_nothing
        out 0x05, r22
        ret
carry_across:           ; expect: clobbered-by-call C
        cpi r24, 10
        rcall show
        brlo PC+2
        nop
        ret
t_across:               ; expect: clobbered-by-call T
        bst r24, 0
        rcall poll
        bld r24, 7
        ret
flags_saved:
        cpi r24, 10
        in r0, 0x3f
        push r0
        rcall show
        pop r0
        out 0x3f, r0
        brlo PC+2
        nop
        ret
flags_set_anew:
        rcall poll
        tst r24
        breq PC+2
        nop
        ret
; The compiler's shift by 7 drops the carry that it takes in.
drops_carry:
        rcall poll
        ror r24
        clr r24
        ror r24
        ret
through_wrapper:
        push r16
        ldi r20, 3
        ldi r16, 1
        rcall wrapped
        dec r20
        pop r16
        ret
counts_across:          ; expect: clobbered-by-call r20
        ldi r20, 6
again:  rcall pause
        dec r20
        brne again
        ret
pause:  ldi r16, 1
        ret

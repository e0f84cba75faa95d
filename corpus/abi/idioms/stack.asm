; Pushes and pops that no simple count can pair.
.device ATmega328P
.dseg
.org 0x100
mode:   .byte 1
mark:   .byte 2
.cseg
same_bit:
        sbrc r22, 3
        push r16
        nop
        sbrc r22, 3
        pop r16
        ret
other_bit:              ; expect: stack-imbalance
        sbrc r22, 3
        push r16
        sbrc r22, 4
        pop r16
        ret
same_comparison:
        cpi r24, 5
        cpc r25, r1
        brlo PC+2
        push r20
        inc r21
        cpi r24, 5
        cpc r25, r1
        brlo PC+2
        pop r20
        ret
changed_between:        ; expect: stack-imbalance
        tst r24
        breq PC+2
        push r20
        in r24, 0x03
        tst r24
        breq PC+2
        pop r20
        ret
same_variable:
        lds r20, mode
        sbrs r20, 0
        push r21
        lds r22, mode
        sbrs r22, 0
        pop r21
        ret
port_may_change:        ; expect: stack-imbalance
        sbic 0x03, 0
        push r20
        sbic 0x03, 0
        pop r20
        ret
counts_digits:
        clr r20
split:  push r24
        inc r20
        lsr r24
        brne split
emit:   pop r0
        dec r20
        brne emit
        ret
leaks_in_loop:          ; expect: stack-imbalance
        push r24
        lsr r24
        brne leaks_in_loop
        ret
reads_argument:
        in r30, 0x3d
        in r31, 0x3e
        ldd r24, Z+3
        ret
overwrites_return:      ; expect: stack-imbalance
        in r30, 0x3d
        in r31, 0x3e
        std Z+1, r24
        ret
jumps_by_return:
        push r24
        push r25
        ret
forgets_both:           ; expect: stack-imbalance
        push r28
        push r29
        ret
shared_prologue:
        rcall save
        clr r2
        rcall restore
        ret
save:   pop r31
        pop r30
        push r2
        ijmp
restore:
        pop r31
        pop r30
        pop r2
        ijmp
unwinds:
        push r16
        in r16, 0x3d
        sts mark, r16
        in r16, 0x3e
        sts mark+1, r16
        rcall deeper
unwound:
        pop r16
        ret
deeper: push r24
        sbrc r24, 0
        rcall abort
        pop r24
        ret
abort:  lds r16, mark
        out 0x3d, r16
        lds r16, mark+1
        out 0x3e, r16
        rjmp unwound
calls_by_return:
        ldi r30, low(back)
        ldi r31, high(back)
        push r30
        push r31
        lds r30, mark
        lds r31, mark+1
        push r30
        push r31
        clr r24
        ret
back:   ret
pushes_below_alloca:
        in r26, 0x3d
        in r27, 0x3e
        movw r30, r26
        sub r30, r24
        sbc r31, r1
        out 0x3e, r31
        out 0x3d, r30
        push r16
        clr r16
        pop r16
        out 0x3e, r27
        out 0x3d, r26
        ret

; What cannot be decided is never passed.
.device ATmega328P
; It is called, so it is judged as part of its caller.
computed:
        mul r24, r22
        movw r30, r0
        clr r1
        ijmp
calls_computed:         ; expect: cannot-tell; call-saved-clobbered r2
        clr r2
        rcall computed
        ret
to_boot_loader:         ; expect: cannot-tell
        jmp 0x3800
switches_task:          ; expect: cannot-tell
        out 0x3d, r24
        out 0x3e, r25
        ret
until_marker:           ; expect: cannot-tell
        push r1
pile:   push r24
        lsr r24
        brne pile
drain:  pop r20
        tst r20
        brne drain
        ret
calls_until_marker:     ; expect: cannot-tell
        rcall until_marker
        ret
into_data:              ; expect: cannot-tell
        nop
        .dw 0x9508

; Registers that only seem lost where paths meet, and near misses that are lost.
.device ATmega328P
.dseg
.org 0x100
area:   .byte 8
.cseg
rewinds:
        ldi r20, 6
read6:  ld r0, Y+
        dec r20
        brne read6
        sbiw r28, 6
        ret
rewinds_too_little:     ; expect: call-saved-clobbered r28 r29
        ldi r20, 6
again6: ld r0, Y+
        dec r20
        brne again6
        sbiw r28, 5
        ret
shifts_bit_out:
        inc r1
bit:    lsl r24
        lsl r1
        brcc bit
        ret
leaves_bit_in:          ; expect: r1-not-zero r1
        ldi r20, 3
        mov r1, r20
two:    lsl r1
        brcc two
        ret
walks_bit_through:
        ldi r26, 0x60
        clr r0
walk:   lsr r26
        ror r1
        ror r0
        brcc walk
        ret
adds_r1:                ; expect: call-saved-clobbered r3; r1-not-zero r1
        add r3, r1
        lsr r1
        inc r1
        ret
same_guard:
        sbrc r22, 0
        mul r24, r20
        mov r24, r0
        sbrc r22, 0
        clr r1
        ret
other_guard:            ; expect: r1-not-zero r1
        sbrc r22, 0
        mul r24, r20
        sbrs r22, 0
        clr r1
        ret
guarded_save:
        bst r22, 0
        brtc PC+3
        mov r20, r16
        ldi r16, 1
        out 0x05, r16
        brtc PC+2
        mov r16, r20
        ret
fills_registers:        ; expect: call-saved-clobbered r28 r29
        ldi r20, 4
        ldi r30, 26
        ldi r31, 0
fill:   st Z+, r24
        dec r20
        brne fill
        ret
copies_registers:
        ldi r26, low(area)
        ldi r27, high(area)
        ldi r30, 2
        clr r31
stow:   ld r0, Z+
        st X+, r0
        cpi r30, 6
        brne stow
        clr r2
        clr r5
fetch:  ld r0, -X
        st -Z, r0
        cpi r30, 2
        brne fetch
        ret

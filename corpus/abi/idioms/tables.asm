; Jumps through tables. Each faulty row is the last, so the whole table must be found.
.device ATmega328P
carries_by_branch:      ; expect: call-saved-clobbered r3
        ldi r30, low(rows)
        ldi r31, high(rows)
        add r30, r24
        brcc PC+2
        inc r31
        ijmp
rows:   rjmp done
        rjmp done
        rjmp loses_r3

labelled_rows:          ; expect: call-saved-clobbered r3
        mov r30, r24
        clr r31
        subi r30, low(-row0)
        sbci r31, high(-row0)
        ijmp
row0:   rjmp done
row1:   rjmp loses_r3

own_zero:               ; expect: call-saved-clobbered r3
        ldi r30, low(2*words)
        ldi r31, high(2*words)
        add r30, r24
        adc r31, r2
        add r30, r24
        adc r31, r2
        lpm r0, Z+
        lpm r31, Z
        mov r30, r0
        ijmp
words:  .dw done, done
        .dw loses_r3

stops_at_label:
        ldi r30, low(2*clean)
        ldi r31, high(2*clean)
        rjmp dispatch
by_called_helper:       ; expect: call-saved-clobbered r3
        ldi r30, low(2*faulty)
        ldi r31, high(2*faulty)
        rcall dispatch
        ret
dispatch:
        lsl r24
        add r30, r24
        adc r31, r1
        lpm r0, Z+
        lpm r31, Z
        mov r30, r0
        ijmp
clean:  .dw done, done
faulty: .dw done, loses_r3

searches:               ; expect: call-saved-clobbered r3
        ldi r30, low(2*records)
        ldi r31, high(2*records)
next:   lpm r20, Z+
        adiw r30, 1
        tst r20
        breq done
        lpm r26, Z+
        lpm r27, Z+
        cp r20, r24
        brne next
        movw r30, r26
        ijmp
records:
        .dw 'a', done
        .dw 'b', loses_r3
        .dw 0

one_of_two:             ; expect: call-saved-clobbered r3
        ldi r30, low(done)
        ldi r31, high(done)
        sbrc r24, 0
        rjmp chosen
        ldi r30, low(loses_r3)
        ldi r31, high(loses_r3)
chosen: ijmp

slides:                 ; expect: call-saved-clobbered r4
        ldi r30, low(slide)
        ldi r31, high(slide)
        add r30, r24
        adc r31, r1
        ijmp
slide:  nop
        inc r4
        dec r4
        ret

loses_r3:
        clr r3
done:   ret

past_label:             ; expect: call-saved-clobbered r3
        andi r24, 3
        ldi r30, low(2*clean)
        ldi r31, high(2*clean)
        lsl r24
        add r30, r24
        adc r31, r1
        lpm r0, Z+
        lpm r31, Z
        mov r30, r0
        ijmp

last_row_is_code:       ; expect: call-saved-clobbered r5
        cpi r24, 3
        brsh done
        ldi r30, low(short)
        ldi r31, high(short)
        add r30, r24
        adc r31, r1
        ijmp
short:  rjmp done
        rjmp done
third:  clr r5
        ret

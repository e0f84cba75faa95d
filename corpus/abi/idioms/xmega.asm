; XMEGA: ports start at data address 0, there are more RAMP registers, and this part pushes 3 bytes.
.device ATxmega128A1U
#pragma AVRPART CORE CORE_VERSION V3XJ
#pragma AVRPART MEMORY PROG_FLASH 0x22000
#pragma AVRPART MEMORY INT_SRAM SIZE 0x2000
#pragma AVRPART MEMORY INT_SRAM START_ADDR 0x2000
.equ INT_VECTORS_SIZE = 250
        jmp start
.org 4
        jmp loses_ramp
.org 8
        jmp keeps_ramp
.org 12
        jmp saves_by_address
.org 250
start:  rjmp start

loses_ramp:             ; expect: isr-register-clobbered RAMPX RAMPZ
        push r16
        ldi r16, 1
        out 0x39, r16
        out 0x3b, r16
        pop r16
        reti
keeps_ramp:
        push r16
        in r16, 0x38
        push r16
        ldi r16, 0
        out 0x38, r16
        pop r16
        out 0x38, r16
        pop r16
        reti
saves_by_address:
        push r16
        lds r16, 0x3f
        sez
        sts 0x3f, r16
        pop r16
        reti

writes_gpio:
        sts 4, r24
        ret
has_frame:
        push r28
        push r29
        in r28, 0x3d
        in r29, 0x3e
        subi r28, low(300)
        sbci r29, high(300)
        out 0x3d, r28
        out 0x3e, r29
        subi r28, low(-300)
        sbci r29, high(-300)
        out 0x3d, r28
        out 0x3e, r29
        pop r29
        pop r28
        ret
reserves_three:
        rcall PC+1
        pop r0
        pop r0
        pop r0
        ret
frees_two:              ; expect: stack-imbalance
        rcall PC+1
        pop r0
        pop r0
        ret
exchanges:              ; expect: call-saved-clobbered r5
        xch Z, r5
        ret
encrypts:               ; expect: r1-not-zero r1; call-saved-clobbered r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15
        des 0
        ret
moves_eind:             ; expect: eind-changed EIND
        out 0x3c, r24
        ret
restores_eind:
        in r0, 0x3c
        out 0x3c, r24
        out 0x3c, r0
        ret

; Handlers that save in unusual ways, on a device with RAMPZ and 3-byte return addresses.
.device ATmega2560
.dseg
.org 0x200
spare:  .byte 2
.cseg
.org 0
        jmp start
        jmp keeps_i_off
        jmp saves_r1_in_ram
        jmp stores_r1
        jmp passes_r1
        jmp jumps_by_state
        jmp reads_far
start:  rjmp start

keeps_i_off:
        out 0x1e, r16
        in r16, 0x3f
        andi r16, 0x7f
        sec
        out 0x3f, r16
        in r16, 0x1e
        reti
saves_r1_in_ram:
        sts spare, r1
        lds r1, spare+1
        out 0x05, r1
        lds r1, spare
        reti
stores_r1:              ; expect: isr-assumes-r1-zero r1
        push r24
        sts spare, r1
        lds r24, spare
        pop r24
        reti
passes_r1:              ; expect: isr-assumes-r1-zero r1
        push r24
        mov r24, r1
        rcall send
        pop r24
        reti
send:   out 0x05, r24
        ret
jumps_by_state:         ; expect: cannot-tell
        ijmp
reads_far:              ; expect: isr-register-clobbered RAMPZ
        push r0
        push r30
        push r31
        lds r30, spare
        lds r31, spare+1
        elpm r0, Z+
        pop r31
        pop r30
        pop r0
        reti

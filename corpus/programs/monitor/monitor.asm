;***************************************************************************
;* Serial monitor for the ATmega328P
;*
;*   d AAAA      dump 16 bytes of RAM        f AAAA   dump 16 bytes of flash
;*   w AAAA VV   write one byte of RAM       g AAAA   call a word address
;*   ?           help
;***************************************************************************

.nolist
.include "m328Pdef.inc"
.list

#ifndef F_CPU
#define F_CPU 16000000
#endif

.equ BAUD      = 38400
.equ LINE_SIZE = 32
.equ ROW       = 16             ; bytes in one dump
.equ CR        = 13
.equ LF        = 10

.def zero   = r2
.def status = r3                ; SREG while an interrupt runs
.def char   = r16
.def temp   = r17
.def count  = r18
.def valueL = r24
.def valueH = r25

.include "lib\Macros.inc"

.dseg
line:   .byte LINE_SIZE + 1

.cseg
.org 0
        jmp     reset
.org URXCaddr
        jmp     uart_received
.org INT_VECTORS_SIZE

.include "lib/uart.inc"
.include "lib/text.inc"

reset:  clr     zero
        outi    SPH, high(RAMEND)
        outi    SPL, low(RAMEND)
        rcall   uart_init
        sei
        print   banner

main:   print   prompt
        rcall   read_line
        ldiw    Y, line
        ld      char, Y+
        tst     char
        breq    main
        rcall   dispatch
        rjmp    main

; Reads up to a carriage return, with echo, and ends the line with a zero.
read_line:
        ldiw    Y, line
read_next:
        rcall   uart_get
        cpi     char, CR
        breq    read_done
        cpi     YL, low(line + LINE_SIZE)
        breq    read_next       ; full: drop the character
        st      Y+, char
        rcall   uart_put
        rjmp    read_next
read_done:
        st      Y, zero
        rjmp    put_newline

; Jumps to the handler of the letter in CHAR. Y points at the rest of the line.
dispatch:
        ldiw    Z, 2*commands
search: lpm     temp, Z+
        adiw    ZH:ZL, 1        ; the padding after the letter
        lpm     r0, Z+
        lpm     r1, Z+
        cp      temp, char
        breq    PC+3
        tst     temp
        brne    search
        movw    Z, r0
        ijmp

.macro command                  ; letter, handler
        .db     @0, 0
        .dw     @1
.endmacro

commands:
        command 'd', dump_ram
        command 'f', dump_flash
        command 'w', write_ram
        command 'g', go
        command '?', help
        command 0,   unknown

.macro dump                     ; the instruction that reads a byte at Z
        rcall   get_hex
        movw    Z, valueL
        rcall   put_word
        ldi     count, ROW
next:   putc    ' '
        @0      char, Z+
        rcall   put_byte
        dec     count
        brne    next
        rjmp    put_newline
.endmacro

dump_ram:
        dump    ld

dump_flash:
        dump    lpm

write_ram:
        rcall   get_hex
        movw    X, valueL
        rcall   get_hex
        st      X, valueL
        ret

go:     rcall   get_hex
        movw    ZH:ZL, valueH:valueL
        ijmp

unknown:
        print   what
help:   print   usage
        ret

banner: .db     CR, LF, "Monitor 1.2; ? for help", CR, LF, 0
prompt: .db     "> ", 0, 0
what:   .db     "What? ", 0, 0
usage:  .db     "d AAAA, f AAAA, w AAAA VV, g AAAA", CR, LF, 0

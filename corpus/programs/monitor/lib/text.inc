; Strings and hexadecimal numbers.

; Sends the flash string at Z.
put_string:
        lpm     char, Z+
        tst     char
        breq    put_done
        rcall   uart_put
        rjmp    put_string

put_newline:
        putc    CR
        putc    LF
put_done:
        ret

; Sends VALUE as four digits.
put_word:
        mov     char, valueH
        rcall   put_byte
        mov     char, valueL
put_byte:                       ; falls through twice
        push    char
        swap    char
        rcall   put_digit
        pop     char
put_digit:
        andi    char, $0F
        cpi     char, 10
        brlo    PC+2
        subi    char, -('A' - '0' - 10)
        subi    char, -'0'
        rjmp    uart_put

; Reads a number from the line at Y into VALUE. Leading blanks are skipped.
get_hex:
        clr     valueL
        clr     valueH
get_blank:
        ld      char, Y+
        cpi     char, ' '
        breq    get_blank
get_digit:
        subi    char, '0'
        brlo    get_done
        cpi     char, 10
        brlo    get_shift
        cbr     char, 'a' - 'A' ; either letter case
        subi    char, 'A' - '0' - 10
get_shift:
        ldi     count, 4
get_bit:
        lsl     valueL
        rol     valueH
        djnz    count, get_bit
        or      valueL, char
        ld      char, Y+
        rjmp    get_digit
get_done:
        ret

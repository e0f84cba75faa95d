; Small helpers. Those that need a register use TEMP or CHAR.

; ldiw X|Y|Z, value
.macro ldiw
        ldi     @0L, low(@1)
        ldi     @0H, high(@1)
.endm

; store address, register: with OUT where the address allows it
.macro store
    .if @0 < 0x40
        out     @0, @1
    .else
        sts     @0, @1
    .endif
.endm

; outi address, value
.macro outi
        ldi     temp, @1
        store   @0, temp
.endm

; djnz register, target
.macro djnz
        dec     @0
        brne    @1
.endm

; wait_for address, bit
.macro wait_for
again:  lds     temp, @0
        sbrs    temp, @1
        rjmp    again
.endm

; putc character
.macro putc
        ldi     char, @0
        rcall   uart_put
.endm

; print label
.macro print
        ldiw    Z, @0<<1
        rcall   put_string
.endm

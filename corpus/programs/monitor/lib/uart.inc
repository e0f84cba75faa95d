; USART0, 8N1. Reception runs by interrupt into a ring buffer.

.equ RING_SIZE = 16             ; a power of two
.equ UBRR_VALUE = (F_CPU + 8*BAUD) / (16*BAUD) - 1

.if RING_SIZE & (RING_SIZE - 1)
    .error "RING_SIZE must be a power of two"
.endif

.dseg
ring:   .byte RING_SIZE
head:   .byte 1                 ; written by the interrupt
tail:   .byte 1
.cseg

; Points Z at ring[@0], and steps the index.
.macro ring_slot
        mov     ZL, @0
        clr     ZH
        subi    ZL, low(-ring)
        sbci    ZH, high(-ring)
        inc     @0
        andi    @0, RING_SIZE - 1
.endm

uart_init:
        sts     head, zero
        sts     tail, zero
        outi    UBRR0H, high(UBRR_VALUE)
        outi    UBRR0L, low(UBRR_VALUE)
        outi    UCSR0C, 3<<UCSZ00
        outi    UCSR0B, 1<<RXCIE0 | 1<<RXEN0 | 1<<TXEN0
        ret

uart_received:
        in      status, SREG
        push    temp
        push    ZL
        push    ZH
        lds     temp, head
        ring_slot temp
        sts     head, temp
        lds     temp, UDR0
        st      Z, temp
        pop     ZH
        pop     ZL
        pop     temp
        out     SREG, status
        reti

; Waits for a character and returns it in CHAR.
uart_get:
        lds     temp, tail
        lds     char, head
        cp      temp, char
        breq    uart_get
        ring_slot temp
        ld      char, Z
        sts     tail, temp
        ret

; Sends CHAR.
uart_put:
        wait_for UCSR0A, UDRE0
        store   UDR0, char
        ret

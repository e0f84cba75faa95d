/*
 * A serial bootloader that fits the second-smallest boot section.
 *
 * The host sends 'P', a page's byte address (low byte first), the page, and
 * the sum of those bytes. The answer is '.' or '!'. 'Q', or a second of
 * silence, starts the application.
 *
 * Assemble with -D MEGA8 for an ATmega8; the default is an ATmega328P.
 */

#ifdef MEGA8
  #include "m8def.inc"
  #define CLOCK         8000000
  #define SPM_CONTROL   SPMCR
  #define UART_STATUS   UCSRA
  #define UART_CONTROL  UCSRB
  #define UART_RATE     UBRRL
  #define UART_DATA     UDR
#else
  #include "m328Pdef.inc"
  #define CLOCK         16000000
  #define SPM_CONTROL   SPMCSR
  #define UART_STATUS   UCSR0A
  #define UART_CONTROL  UCSR0B
  #define UART_RATE     UBRR0L
  #define UART_DATA     UDR0
#endif

#define BIT(n) (1 << (n))

.equ BAUD       = 19200
.equ BOOT_START = SECONDBOOTSTART
.equ PAGE_BYTES = PAGESIZE * 2
.equ PATIENCE   = CLOCK / 9     // turns of the receive loop in about a second

// These bits have the same places on both devices.
.equ RECEIVED = 7
.equ EMPTY    = 5
.equ GO       = BIT(0)

.def data = r16
.def temp = r17
.def sum  = r18
.def left = r19

.macro read
  .if @1 > 63
	lds	@0, @1
  .else
	in	@0, @1
  .endif
.endm

.macro write
  .if @0 > 63
	sts	@0, @1
  .else
	out	@0, @1
  .endif
.endm

.macro flash
	ldi	data, @0
	rcall	do_spm
.endm

.dseg
buffer:	.byte	PAGE_BYTES

.cseg
.org BOOT_START
boot:	cli
	ldi	temp, LOW(RAMEND)
	out	SPL, temp
	ldi	temp, HIGH(RAMEND)
	out	SPH, temp
	ldi	temp, INT(CLOCK / (16.0 * BAUD) - 0.5)
	write	UART_RATE, temp
	ldi	temp, BIT(4) | BIT(3)	// receiver and transmitter on
	write	UART_CONTROL, temp

next:	rcall	receive
	cpi	data, 'Q'
	breq	leave
	cpi	data, 'P'
	brne	refuse

	clr	sum
	rcall	receive
	mov	ZL, data
	rcall	receive
	mov	ZH, data
	rcall	rewind
fetch:	rcall	receive
	st	Y+, data
	dec	left
	brne	fetch
	mov	r0, sum
	rcall	receive
	cp	r0, data
	brne	refuse
	cpi	ZH, HIGH(boot * 2)	// never overwrite the bootloader
	brsh	refuse

	flash	BIT(PGERS) | GO
	rcall	rewind
fill:	ld	r0, Y+
	ld	r1, Y+
	flash	GO
	adiw	ZL, 2
	subi	left, 2
	brne	fill
	subi	ZL, LOW(PAGE_BYTES)
	sbci	ZH, HIGH(PAGE_BYTES)
	flash	BIT(PGWRT) | GO
	flash	BIT(RWWSRE) | GO
	ldi	data, '.'
	rjmp	answer

refuse:	ldi	data, '!'
answer:	read	temp, UART_STATUS
	sbrs	temp, EMPTY
	rjmp	answer
	write	UART_DATA, data
	rjmp	next

leave:	clr	temp
	write	UART_CONTROL, temp
.if FLASHEND > 0x0FFF
	jmp	0
.else
	rjmp	0
.endif

rewind:	ldi	YL, LOW(buffer)
	ldi	YH, HIGH(buffer)
	ldi	left, PAGE_BYTES
	ret

/* Returns a byte in DATA and adds it to SUM. */
receive:
	ldi	r24, BYTE1(PATIENCE)
	ldi	r25, BYTE2(PATIENCE)
	ldi	r26, BYTE3(PATIENCE)
poll:	sbiw	r24, 1
	sbci	r26, 0
	brcs	leave
	read	temp, UART_STATUS
	sbrs	temp, RECEIVED
	rjmp	poll
	read	data, UART_DATA
	add	sum, data
	ret

do_spm:	out	SPM_CONTROL, data
	spm
	in	temp, SPM_CONTROL
	sbrc	temp, 0
	rjmp	PC - 2
	ret

.if PC > FLASHEND - 1
  .error "The bootloader does not fit its section"
.endif

// An application finds the entry and the version in the last two words.
.org FLASHEND - 1
	.dw	boot
	.db	1, 4

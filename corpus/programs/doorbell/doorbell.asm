; A doorbell that plays the next of its tunes at each press, and keeps its
; settings in EEPROM.
;
;   -D BOARD=1   ATmega8 at 8 MHz (the default)
;   -D BOARD=2   ATtiny2313 at 4 MHz
;   -D SHORT     leaves out the long tune
;   -D TEMPO=n   milliseconds to a sixteenth note

#ifndef BOARD
#define BOARD 1
#endif
#ifndef TEMPO
#define TEMPO 90
#endif

#if BOARD == 1
.include "boards/mega8.inc"
#elif BOARD == 2
.include "boards/tiny2313.inc"
#else
#error "BOARD must be 1 or 2"
#endif

.def temp   = r16
.def tune   = r17
.def pace   = r18
.def length = r19

;--- Settings --------------------------------------------------------------

.eseg
.org 1                          ; a brown-out may damage address 0
ee_tune:        .db 0
ee_tempo:       .db TEMPO
ee_serial:      .byte 4         ; written in production: must stay unprogrammed
.org 0x20
ee_name:        .db "Doorbell", 0
ee_tunes:       .dw tunes, TUNE_COUNT

;--- Program ---------------------------------------------------------------

.cseg
.org 0
        ldi     temp, low(RAMEND)
        out     SPL, temp
.ifdef SPH
        ldi     temp, high(RAMEND)
        out     SPH, temp
.endif
        sbi     BUTTON_PORT, BUTTON     ; pull-up
        sbi     DDRB, SPEAKER
        ldi     temp, (1<<WGM12) | (1<<CS10)
        out     TCCR1B, temp
        ldi     temp, ee_tempo
        rcall   ee_read
        mov     pace, temp

idle:   sbic    BUTTON_PORT - 2, BUTTON ; PINx lies two below PORTx
        rjmp    idle

        ldi     temp, ee_tune
        rcall   ee_read
        cpi     temp, TUNE_COUNT
        brlo    PC+2
        clr     temp
        mov     tune, temp
        inc     temp
        out     EEDR, temp              ; the address is still set
        sbi     EECR, EEMWE
        sbi     EECR, EEWE

        ldi     ZL, low(tunes*2)
        ldi     ZH, high(tunes*2)
        mov     temp, tune
        rcall   lookup
        movw    X, r0
        lsl     XL                      ; from words to bytes
        rol     XH

; A note is one byte: its pitch in the high nibble, its length in the low one.
play:   movw    Z, X
        adiw    XL, 1
        lpm     length, Z
        tst     length
        breq    idle
        mov     temp, length
        swap    temp
        andi    temp, 0b0000_1111
        breq    hold                    ; pitch 0 is a rest
        ldi     ZL, low(2*(periods-1))
        ldi     ZH, high(2*(periods-1))
        rcall   lookup
        out     OCR1AH, r1
        out     OCR1AL, r0
        ldi     temp, 1<<COM1A0
        out     TCCR1A, temp
hold:   cbr     length, 0xF0
beat:   mov     temp, pace
tick:   ldi     r24, low(XTAL/4000)
        ldi     r25, high(XTAL/4000)
        sbiw    r24, 1
        brne    PC-1
        dec     temp
        brne    tick
        dec     length
        brne    beat
        out     TCCR1A, length          ; zero: silence
        rjmp    play

; Loads r1:r0 with word number TEMP of the table at Z.
lookup: lsl     temp
        add     ZL, temp
        brcc    PC+2
        inc     ZH
        lpm     r0, Z+
        lpm     r1, Z
        ret

; Returns in TEMP the byte at address TEMP.
ee_read:
        sbic    EECR, EEWE
        rjmp    ee_read
        out     EE_ADDRESS, temp
        sbi     EECR, EERE
        in      temp, EEDR
        ret

.include "tunes.inc"

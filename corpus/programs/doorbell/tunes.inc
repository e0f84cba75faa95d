;--- Pitches ---------------------------------------------------------------

.set pitch_number = 0
.equ REST = 0

; pitch NAME, hertz
.macro pitch
        .set    pitch_number = pitch_number + 16
        .equ    N_@0 = pitch_number
        .dw     (XTAL + @1) / (2 * @1) - 1
.endmacro

periods:
        pitch   G4, 392
        pitch   C5, 523
        pitch   D5, 587
        pitch   E5, 659
        pitch   F5, 698
        pitch   G5, 784
        pitch   A5, 880
        pitch   C6, 1047

;--- Tunes -----------------------------------------------------------------

tunes:  .dw     ding_dong, chimes
#ifndef SHORT
        .dw     scale
#endif
tunes_end:
.equ TUNE_COUNT = tunes_end - tunes

ding_dong:
        .db     N_E5|6, N_C5|12, 0              ; odd: padded with a zero

chimes: .db     N_E5+4, N_C5+4, N_D5+4, N_G4+8, REST+4, \
                N_G4+4, N_D5+4, N_E5+4, N_C5+8, 0

#ifndef SHORT
scale:  .db     N_C5|2, N_D5|2, N_E5|2, N_F5|2
        .db     N_G5|2, N_A5|2, REST|1, N_C6|8
        .dw     0
#endif

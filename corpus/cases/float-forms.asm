; Floats with an exact integer form stay symbolic; the others are folded.
.equ F_CPU = 16000000
.equ BAUD = 57600
.macro fixed
.dw int(@0), int(frac(@0)*256)
.endm
.dw F_CPU/(16.0*BAUD) - 0.5, BAUD*0.25, -BAUD*1.5/7, BAUD*0.29
 fixed 3
 fixed 3.75

.equ GAIN = 200

; run: translate --module --export 'uint8_t count(void)'
count:  inc r3                  ; expect: lasting-register
        ldi r18, 1
        mov r24, r3
        add r24, r18
        ret

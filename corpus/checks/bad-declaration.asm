; run: translate --module --export 'void start(void)' --export 'void absent(void)'
; expect: bad-declaration
start:  ret

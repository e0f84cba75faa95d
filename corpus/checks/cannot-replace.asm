; run: translate --module --export start --replace 'void alone(void)' --replace 'void entered(void)'
start:  rcall alone
        rcall entered
        nop                     ; expect: cannot-replace
entered:
        ret
alone:  ret

        rjmp Start
start:  rjmp strat              ; expect: undefined-name

; run: verify --hex mismatch.ihex
        ret
        reti                    ; expect: mismatch

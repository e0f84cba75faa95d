        .dw 0 / 1
        .dw 1 / 0               ; expect: arithmetic

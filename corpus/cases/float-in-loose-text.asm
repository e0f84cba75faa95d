; An argument or a definition is text, so the operators around it reach in: it cannot be folded as a whole.
#define SPAN q7(0.5) - 3
.macro less
        .dw 100 - @0
.endm
        less q7(0.25) - 7
        less int(1.5 * 4) + 1
        .dw 100 - SPAN

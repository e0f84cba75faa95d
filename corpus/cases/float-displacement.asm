; Only the displacement is a float expression, not the pointer.
        ldd r20, Y + int(1.5 * 4)
        std Z + q7(0.25), r8

; A minus before a parameter is a pointer form here, and takes no parentheses.
.macro fetch
        ld r0, @0
.endm
.macro backwards
        st -@0, r1
        fetch -@0
.endm
        backwards Z
        backwards x

; A macro picks another macro or a routine by a pasted name, in mixed letter case.
.macro inline_add
 inc r1
.endm
.equ do_add = 0
 nop
do_Sub: ret
.macro op
.if do_@0 == 0
 inline_@0
.else
 rcall do_@0
.endif
.equ after_@0 = PC
.endm
 op ADD
 op sub
.dw after_add, after_SUB

.set variable = 1
.set variable = 2
.equ constant = 1
.equ CONSTANT = 1               ; expect: redefinition

; .exit under #if ends the file for the preprocessor too.
 nop
#ifndef NEVER
.exit
#endif
#error unreachable
 ret

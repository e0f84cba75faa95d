; The arguments of a call in a body are preprocessed again when the body is expanded.
.macro store
.dw @0
.endm
.macro outer
 store LATER
 store PAIR
.endm
#define LATER 5
#define PAIR 1, 2
 outer
#undef LATER
#define LATER 6
 outer

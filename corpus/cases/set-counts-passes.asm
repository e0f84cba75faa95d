; A variable with no start value counts the passes, and a label that is not 0 adds one.
.dw later
.set n = n + 1
later:  .dw n

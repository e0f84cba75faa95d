.macro count_down
  .if @0 > 0
        count_down @0 - 1       ; expect: limit
  .endif
.endm
        count_down 15
        count_down 16

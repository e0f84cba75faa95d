; A file with a zero byte is not text.
.include "encoding.inc"
; expect: encoding

// 60 instructions of FP work with loads and stores: the loop that scripts/bench times.
.macro step a, b, c, offset
  ldr d\a, [x0, #\offset]
  ldr d\b, [x1, #\offset]
  fmul d\c, d\a, d30
  fmadd d\c, d\b, d31, d\c
  fadd d\a, d\a, d\b
  fmadd d\c, d\a, d29, d\c
  str d\c, [x2, #\offset]
.endm
.Lloop:
  step 0, 1, 2, 0
  step 3, 4, 5, 8
  step 6, 7, 8, 16
  step 9, 10, 11, 24
  step 12, 13, 14, 32
  step 15, 16, 17, 40
  step 18, 19, 20, 48
  step 21, 22, 23, 56
  add x0, x0, #64
  add x2, x2, #64
  subs x3, x3, #1
  b.ne .Lloop

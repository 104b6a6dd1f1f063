# 60 instructions of FP work with loads and stores: the loop that scripts/bench times.
.macro step a, b, c, offset
  vl %v\a, \offset(%r2)
  vl %v\b, \offset(%r3)
  vfmdb %v\c, %v\a, %v30
  vfmadb %v\c, %v\b, %v31, %v\c
  vfadb %v\a, %v\a, %v\b
  vfmadb %v\c, %v\a, %v29, %v\c
  vst %v\c, \offset(%r4)
.endm
.Lloop:
  step 0, 1, 2, 0
  step 3, 4, 5, 16
  step 6, 7, 8, 32
  step 9, 10, 11, 48
  step 12, 13, 14, 64
  step 15, 16, 17, 80
  step 18, 19, 20, 96
  step 21, 22, 23, 112
  aghi %r2, 128
  aghi %r3, 128
  aghi %r4, 128
  brctg %r5, .Lloop

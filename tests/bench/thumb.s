@ 60 instructions of FP work with loads and stores: the loop that scripts/bench times.
.syntax unified
.macro step a, b, c, offset
  vldrw.u32 q\a, [r0, #\offset]
  vmul.f32 q\c, q\a, q7
  vldrw.u32 q\b, [r1, #\offset]
  vfma.f32 q\c, q\b, q6
  vadd.f32 q\a, q\a, q\b
  vfma.f32 q\c, q\a, q7
  vstrw.32 q\c, [r2, #\offset]
.endm
.Lloop:
  step 0, 1, 2, 0
  step 3, 4, 5, 16
  step 0, 1, 2, 32
  step 3, 4, 5, 48
  step 0, 1, 2, 64
  step 3, 4, 5, 80
  step 0, 1, 2, 96
  step 3, 4, 5, 112
  adds r0, #128
  adds r2, #128
  subs r3, #1
  bne .Lloop

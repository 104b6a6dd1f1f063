// A timed loop is: enter, any point and clear macros, begin, its body, leave. x28 counts the passes.

        .text

// Integer registers become 1, vector lanes 1.0f and predicates true.
fill:
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,19,20,21,22,23,24,25,26,27
        mov     x\n, #1
        .endr
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#ifdef __ARM_FEATURE_SVE
        fmov    z\n\().s, #1.0
        .if     \n < 16
        ptrue   p\n\().b
        .endif
#else
        fmov    v\n\().4s, #1.0
#endif
        .endr
        ret

        .macro  callee_saved transfer
        \transfer x29, x30, [sp]
        \transfer x19, x20, [sp, #16]
        \transfer x21, x22, [sp, #32]
        \transfer x23, x24, [sp, #48]
        \transfer x25, x26, [sp, #64]
        \transfer x27, x28, [sp, #80]
        \transfer d8, d9, [sp, #96]
        \transfer d10, d11, [sp, #112]
        \transfer d12, d13, [sp, #128]
        \transfer d14, d15, [sp, #144]
        .endm

        .macro  enter name
        .globl  \name
\name:  sub     sp, sp, #160
        callee_saved stp
        mov     x28, x0
        bl      fill
        .endm

        .macro  point register, offset
        adrp    \register, portent_buffer
        add     \register, \register, #\offset
        .endm

        .macro  clear_integer register
        mov     \register, #0
        .endm

        .macro  clear_vector register
        movi    \register\().16b, #0
        .endm

        .macro  begin
        .balign 32
1:
        .endm

        .macro  leave
        sub     x28, x28, #1
        cbnz    x28, 1b
        callee_saved ldp
        add     sp, sp, #160
        ret
        .endm

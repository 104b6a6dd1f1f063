// A timed loop is: enter, any point and clear macros, begin, its body, leave. r13 counts the passes.

        .text

// Integer registers become 1 and vector lanes 1.0f.
fill:
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12
        lghi    %r\n, 1
        .endr
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        vgmf    %v\n, 2, 8
        .endr
        br      %r14

// A body may write the FP control register, or (as lae does) the access registers that hold the thread pointer.
        .macro  callee_saved float, control, access
        .irp    n, 8,9,10,11,12,13,14,15
        \float  %f\n, 8 * \n + 96(%r15)
        .endr
        \control 224(%r15)
        \access %a0, %a1, 228(%r15)
        .endm

        .macro  enter name
        .globl  \name
\name:  stmg    %r6, %r15, 48(%r15)
        aghi    %r15, -240
        callee_saved std, stfpc, stam
        lgr     %r13, %r2
        brasl   %r14, fill
        .endm

        .macro  point register, offset
        larl    %\register, portent_buffer + \offset
        .endm

        .macro  clear_integer register
        lghi    %\register, 0
        .endm

        .macro  clear_vector register
        vzero   %\register
        .endm

        .macro  begin
        .balign 16
1:
        .endm

        .macro  leave
        brctg   %r13, 1b
        callee_saved ld, lfpc, lam
        lmg     %r6, %r15, 288(%r15)
        br      %r14
        .endm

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

// For a workload: portent_nothing, then a caller for each list of arguments, or a driver's stand-in.

        .macro  nothing
        .globl  portent_nothing
portent_nothing:
        br      %r14
        .endm

// Passes the word or vector at this place in the frame that r1 points to.
        .macro  argument at
        .irp    n, 2,3,4,5,6
        .if     \at == 8 * (\n - 2)
        lg      %r\n, \at(%r1)
        .endif
        .endr
        .irp    n, 0,2,4,6
        .if     \at == 96 + 4 * \n
        ld      %f\n, \at(%r1)
        .endif
        .endr
        .irp    n, 24,25,26,27,28,29,30,31
        .if     \at == 128 + 16 * (\n - 24)
        vl      %v\n, \at(%r1)
        .endif
        .endr
        .if     \at >= 256
        lg      %r0, \at(%r1)
        stg     %r0, \at - 256(%r15)
        .endif
        .endm

// A PortentCaller, which its frame must follow. Above the `stacked` bytes of arguments it keeps the function,
// the calls left and the old stack pointer. It reads the count back only if the function may change r13.
        .macro  caller name, stacked, clobbers, places:vararg
        .globl  \name
        .balign 64
\name:  stmg    %r6, %r15, 48(%r15)
        aghi    %r15, -240
        callee_saved std, stfpc, stam
        lgr     %r1, %r15
        aghi    %r15, -24 - \stacked
        nill    %r15, 0xffc0
        stg     %r2, \stacked(%r15)
        stg     %r1, \stacked + 16(%r15)
        lgr     %r13, %r3
1:      larl    %r1, 2f
        .ifnb   \places
        .irp    at, \places
        argument \at
        .endr
        .endif
        .if     \clobbers
        stg     %r13, \stacked + 8(%r15)
        .endif
        lg      %r1, \stacked(%r15)
        basr    %r14, %r1
        .if     \clobbers
        lg      %r13, \stacked + 8(%r15)
        .endif
        brctg   %r13, 1b
        lg      %r15, \stacked + 16(%r15)
        callee_saved ld, lfpc, lam
        lmg     %r6, %r15, 288(%r15)
        br      %r14
        .balign 16
2:
        .endm

// The registers that carry arguments and results.
        .macro  passed integers, float, vectors
        larl    %r1, saved
        \integers %r2, %r5, 0(%r1)
        .irp    n, 0,2,4,6
        \float  %f\n, 32 + 4 * \n(%r1)
        .endr
        \vectors %v24, %v31, 64(%r1)
        .endm

        .macro  hook name
        aghi    %r15, -160
        brasl   %r14, \name
        aghi    %r15, 160
        passed  lmg, ld, vlm
        .endm

        .macro  stand_in
        .globl  portent_stand_in
        .type   portent_stand_in, @function
portent_stand_in:
        lrl     %r1, portent_in_call
        cijne   %r1, 0, 1f
        passed  stmg, std, vstm
        stg     %r14, 192(%r1)
        hook    portent_before_call
        lgrl    %r1, portent_callee
        basr    %r14, %r1
        passed  stmg, std, vstm
        hook    portent_after_call
        lg      %r14, 192(%r1)
        br      %r14
1:      lgrl    %r1, portent_callee
        br      %r1
        .bss
        .balign 16
saved:  .space  200
        .endm

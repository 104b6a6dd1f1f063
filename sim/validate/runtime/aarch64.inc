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

// For a workload: portent_nothing, then a caller for each list of arguments, or a driver's stand-in.

        .macro  nothing
        .globl  portent_nothing
portent_nothing:
        ret
        .endm

// Passes the word or vector at this place in the frame that x9 points to.
        .macro  argument at
        .irp    n, 0,1,2,3,4,5,6,7,8
        .if     \at == 8 * \n
        ldr     x\n, [x9, #\at]
        .elseif \at == 96 + 16 * \n && \n < 8
        ldr     q\n, [x9, #\at]
        .endif
        .endr
        .if     \at >= 256
        ldr     x10, [x9, #\at]
        str     x10, [sp, #\at - 256]
        .endif
        .endm

// A PortentCaller, which its frame must follow. Above the `stacked` bytes of arguments it keeps the function,
// the calls left and the old stack pointer. It reads the count back only if the function may change x28.
        .macro  caller name, stacked, clobbers, places:vararg
        .globl  \name
        .balign 64
\name:  sub     sp, sp, #160
        callee_saved stp
        mov     x10, sp
        mov     x9, #\stacked + 24
        sub     x9, x10, x9
        and     sp, x9, #-64
        str     x0, [sp, #\stacked]
        str     x10, [sp, #\stacked + 16]
        mov     x28, x1
1:      adr     x9, 2f
        .ifnb   \places
        .irp    at, \places
        argument \at
        .endr
        .endif
        .if     \clobbers
        str     x28, [sp, #\stacked + 8]
        .endif
        ldr     x16, [sp, #\stacked]
        blr     x16
        .if     \clobbers
        ldr     x28, [sp, #\stacked + 8]
        .endif
        sub     x28, x28, #1
        cbnz    x28, 1b
        ldr     x10, [sp, #\stacked + 16]
        mov     sp, x10
        callee_saved ldp
        add     sp, sp, #160
        ret
        .balign 16
2:
        .endm

// The registers that carry arguments and results.
        .macro  passed transfer
        adrp    x16, saved
        add     x16, x16, :lo12:saved
        .irp    n, 0,1,2,3,4,5,6,7,8
        \transfer x\n, [x16, #8 * \n]
        .if     \n < 8
        \transfer q\n, [x16, #80 + 16 * \n]
        .endif
        .endr
        .endm

        .macro  to_callee branch
        adrp    x16, portent_callee
        ldr     x16, [x16, :lo12:portent_callee]
        \branch x16
        .endm

        .macro  stand_in
        .globl  portent_stand_in
        .type   portent_stand_in, %function
portent_stand_in:
        adrp    x16, portent_in_call
        ldr     w16, [x16, :lo12:portent_in_call]
        cbnz    w16, 1f
        passed  str
        str     x30, [x16, #72]
        bl      portent_before_call
        passed  ldr
        to_callee blr
        passed  str
        bl      portent_after_call
        passed  ldr
        ldr     x30, [x16, #72]
        ret
1:      to_callee br
        .bss
        .balign 16
saved:  .space  208
        .endm

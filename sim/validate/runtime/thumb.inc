// A timed loop is: enter, any point and clear macros, begin, its body, leave. r12 counts the passes.

        .syntax unified
        .thumb
        .text

// Integer registers become 1 and vector lanes 1.0f.
        .thumb_func
fill:
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11
        mov     r\n, #1
        .endr
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        vmov.f32 s\n, #1.0
        .endr
        bx      lr

// A body may write fpscr, so that is saved too.
        .macro  enter name
        .globl  \name
        .thumb_func
\name:  vmrs    r3, fpscr
        push    {r3-r11, lr}
        vpush   {d8-d15}
        mov     r12, r0
        bl      fill
        .endm

        .macro  point register, offset
        movw    \register, :lower16:portent_buffer + \offset
        movt    \register, :upper16:portent_buffer + \offset
        .endm

        .macro  clear_integer register
        mov     \register, #0
        .endm

        .macro  clear_vector register
        vsub.f32 \register, \register, \register
        .endm

        .macro  begin
        .balign 4
1:
        .endm

        .macro  leave
        subs    r12, r12, #1
        bne     1b
        vpop    {d8-d15}
        pop     {r3-r11, lr}
        vmsr    fpscr, r3
        bx      lr
        .endm

// For a workload: portent_nothing, then a caller for each list of arguments, or a driver's stand-in.

        .macro  nothing
        .globl  portent_nothing
        .thumb_func
portent_nothing:
        bx      lr
        .endm

// Passes the word at this place in the frame that r12 points to, if that stands for a register.
        .macro  argument at
        .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        .if     \at == 4 * \n && \n < 4
        ldr     r\n, [r12, #\at]
        .elseif \at == 96 + 4 * \n
        vldr    s\n, [r12, #\at]
        .endif
        .endr
        .endm

        .macro  above_arguments stacked
        movw    r12, #\stacked
        add     r12, sp
        .endm

// A PortentCaller, which its frame must follow. Above the `stacked` bytes of arguments it keeps the function,
// the calls left and the old stack pointer.
        .macro  caller name, stacked, clobbers, places:vararg
        .globl  \name
        .balign 4
        .thumb_func
\name:  push    {r3-r11, lr}
        vpush   {d8-d15}
        mov     r2, sp
        movw    r3, #\stacked + 12
        sub     r3, r2, r3
        bic     r3, r3, #63
        mov     sp, r3
        above_arguments \stacked
        stm     r12, {r0-r2}
1:      adr.w   r12, 2f
        .if     \stacked
        add     r0, r12, #256
        movw    r1, #\stacked
3:      subs    r1, #4
        ldr     r2, [r0, r1]
        str     r2, [sp, r1]
        bne     3b
        .endif
        .ifnb   \places
        .irp    at, \places
        argument \at
        .endr
        .endif
        above_arguments \stacked
        ldr     r12, [r12]
        blx     r12
        above_arguments \stacked
        ldrd    r1, r2, [r12, #4]
        subs    r1, #1
        str     r1, [r12, #4]
        bne     1b
        mov     sp, r2
        vpop    {d8-d15}
        pop     {r3-r11, pc}
        .balign 4
2:
        .endm

        .macro  address symbol
        movw    r12, :lower16:\symbol
        movt    r12, :upper16:\symbol
        .endm

// The registers that carry arguments and results. It leaves r12 past them.
        .macro  passed integers, floats
        address saved
        \integers r12!, {r0-r3}
        \floats r12!, {d0-d7}
        .endm

        .macro  to_callee branch
        address portent_callee
        ldr     r12, [r12]
        \branch r12
        .endm

        .macro  stand_in
        .globl  portent_stand_in
        .thumb_func
portent_stand_in:
        address portent_in_call
        ldr     r12, [r12]
        cmp     r12, #0
        bne     1f
        passed  stm, vstm
        str     lr, [r12]
        bl      portent_before_call
        passed  ldm, vldm
        to_callee blx
        passed  stm, vstm
        bl      portent_after_call
        passed  ldm, vldm
        ldr     lr, [r12]
        bx      lr
1:      to_callee bx
        .bss
        .balign 8
saved:  .space  84
        .endm

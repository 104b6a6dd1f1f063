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

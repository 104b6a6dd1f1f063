@ void mve_scale_q15(int16_t* out, const int16_t* in, int gain, int n)
        .syntax unified
        .thumb
        .text
        .globl  mve_scale_q15
        .type   mve_scale_q15, %function
mve_scale_q15:
        push    {r4, lr}
        wlstp.16 lr, r3, 2f
1:      vldrh.u16 q0, [r1], #16
        vqrdmulh.s16 q0, q0, r2
        vstrh.16 q0, [r0], #16
        letp    lr, 1b
2:      pop     {r4, pc}
        .size   mve_scale_q15, . - mve_scale_q15

// A chain of 500 multiplies. It is assembly so that its instruction count is the same with every compiler.
        .globl  chain
chain:  mov     x0, #500
1:      fmul    d0, d0, d1
        subs    x0, x0, #1
        b.ne    1b
        ret

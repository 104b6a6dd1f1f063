1: mul x0, x0, x0; subs x2, x2, #1; b.ne 1b
2: fadd d0, d0, d1; subs x2, x2, #1; b.ne 2b

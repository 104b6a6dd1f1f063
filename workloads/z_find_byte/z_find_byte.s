# size_t z_find_byte(const uint8_t* text, int byte), where the byte is known to occur and text is aligned to 16.
        .text
        .globl  z_find_byte
        .type   z_find_byte, @function
z_find_byte:
        vlvgb   %v1, %r3, 0
        vrepb   %v1, %v1, 0
        lghi    %r1, -16
1:      aghi    %r1, 16
        vl      %v0, 0(%r1,%r2)
        vfeebs  %v0, %v0, %v1
        jo      1b
        vlgvb   %r2, %v0, 7
        agr     %r2, %r1
        br      %r14
        .size   z_find_byte, . - z_find_byte

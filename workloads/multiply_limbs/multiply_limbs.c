#include <stdint.h>

// sum += a * factor, on long numbers; returns the carry.
uint32_t multiply_limbs(uint32_t* sum, const uint32_t* a, uint32_t factor, int n) {
  uint32_t carry = 0;
  for (int i = 0; i < n; ++i) {
    const uint64_t product = (uint64_t)a[i] * factor + sum[i] + carry;
    sum[i] = (uint32_t)product;
    carry = (uint32_t)(product >> 32);
  }
  return carry;
}

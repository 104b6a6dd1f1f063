#include <stdint.h>

uint32_t crc32(const uint32_t* table, const uint8_t* bytes, int n) {
  uint32_t crc = ~0U;
  for (int i = 0; i < n; ++i) crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
  return ~crc;
}

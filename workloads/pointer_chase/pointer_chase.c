#include <stdint.h>

uint32_t pointer_chase(const uint32_t* next, int steps) {
  uint32_t at = 0;
  while (steps-- > 0) at = next[at];
  return at;
}

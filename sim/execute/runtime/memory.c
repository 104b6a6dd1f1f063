// The functions that compiled code calls unasked, for Cortex-M with no C library.

#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias, aligned(1))) Word;

#define REPLACEABLE __attribute__((weak))

REPLACEABLE void* memcpy(void* to, const void* from, size_t size) {
  unsigned char* out = to;
  const unsigned char* in = from;
  for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word), in += sizeof(Word)) {
    *(Word*)out = *(const Word*)in;
  }
  while (size--) *out++ = *in++;
  return to;
}

REPLACEABLE void* memmove(void* to, const void* from, size_t size) {
  unsigned char* out = to;
  const unsigned char* in = from;
  if ((uintptr_t)out < (uintptr_t)in) {
    while (size--) *out++ = *in++;
  } else {
    while (size--) out[size] = in[size];
  }
  return to;
}

REPLACEABLE void* memset(void* to, int value, size_t size) {
  unsigned char* out = to;
  const uint32_t word = (unsigned char)value * 0x01010101U;
  for (; size >= sizeof(Word); size -= sizeof(Word), out += sizeof(Word)) *(Word*)out = word;
  while (size--) *out++ = (unsigned char)value;
  return to;
}

REPLACEABLE int memcmp(const void* left, const void* right, size_t size) {
  const unsigned char* a = left;
  const unsigned char* b = right;
  for (size_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

REPLACEABLE size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

// The Arm run-time ABI's names for them, each also in versions for aligned pointers.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define AEABI(name, parameters, call)                     \
  REPLACEABLE void __aeabi_##name parameters { call; }    \
  REPLACEABLE void __aeabi_##name##4 parameters { call; } \
  REPLACEABLE void __aeabi_##name##8 parameters { call; }
// NOLINTEND(bugprone-macro-parentheses)

AEABI(memcpy, (void* to, const void* from, size_t size), memcpy(to, from, size))
AEABI(memmove, (void* to, const void* from, size_t size), memmove(to, from, size))
AEABI(memset, (void* to, size_t size, int value), memset(to, value, size))
AEABI(memclr, (void* to, size_t size), memset(to, 0, size))

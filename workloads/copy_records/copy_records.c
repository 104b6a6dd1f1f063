#include <stdint.h>

typedef struct {
  uint8_t key[12];
  uint8_t name[40];
  uint8_t spare[28];
} Record;

void copy_records(Record* restrict out, const Record* restrict in, int n) {
  for (int i = 0; i < n; ++i) {
    __builtin_memcpy(out[i].key, in[i].key, sizeof in->key);
    __builtin_memcpy(out[i].name, in[n - 1 - i].name, sizeof in->name);
    __builtin_memset(out[i].spare, 0, sizeof in->spare);
  }
}

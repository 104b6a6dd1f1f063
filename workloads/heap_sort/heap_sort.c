#include <stdint.h>

static void sift_down(int32_t* heap, int parent, int size) {
  const int32_t value = heap[parent];
  for (int child; (child = 2 * parent + 1) < size; parent = child) {
    if (child + 1 < size && heap[child + 1] > heap[child]) ++child;
    if (heap[child] <= value) break;
    heap[parent] = heap[child];
  }
  heap[parent] = value;
}

void heap_sort(int32_t* keys, int n) {
  for (int parent = n / 2 - 1; parent >= 0; --parent) sift_down(keys, parent, n);
  while (--n > 0) {
    const int32_t largest = keys[0];
    keys[0] = keys[n];
    keys[n] = largest;
    sift_down(keys, 0, n);
  }
}

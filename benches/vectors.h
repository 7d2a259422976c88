// What native.c and workloads.c share.
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#define FMA __builtin_fmaf
#define ALL _mm256_set1_ps
// Independent vectors in flight, to cover the latency of a multiply-add.
#define CHAINS 4
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

typedef uint32_t Words __attribute__((vector_size(32)));

// What the random kernels need, on the device and on the host. On the host, each GPU thread is a thread.
typedef unsigned u32;
typedef unsigned long long u64;
enum { THREADS = 48, RESULTS = 4 };

#ifdef __CUDA__
#define DEVICE static __attribute__((device))
#define KERNEL(name) extern "C" __attribute__((global)) void name(u32 *out)
#define SHARED __attribute__((shared))
#define CONSTANT __attribute__((constant))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define SYNC() asm volatile("bar.sync 0;" ::: "memory")
#define ADD(word, value) __nvvm_atom_add_gen_i((int *)&(word), value)
#else
#include <pthread.h>
#include <stdio.h>
static pthread_barrier_t barrier;
static thread_local u32 THREAD;
#define DEVICE static
#define KERNEL(name) static void name(u32 *out)
#define SHARED static
#define CONSTANT static
#define SYNC() pthread_barrier_wait(&barrier)
#define ADD(word, value) __atomic_fetch_add(&(word), value, __ATOMIC_RELAXED)

// Prints the words that each kernel leaves.
template <int COUNT> static void run(void (*const (&kernels)[COUNT])(u32 *)) {
    static u32 out[COUNT][THREADS * RESULTS];
    static auto list = kernels;
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, 0, THREADS);
    auto each = [](void *index) -> void * {
        THREAD = (u32)(size_t)index;
        for (int kernel = 0; kernel < COUNT; kernel++) list[kernel](out[kernel]);
        return 0;
    };
    for (size_t index = 0; index < THREADS; index++) pthread_create(&threads[index], 0, each, (void *)index);
    for (pthread_t thread : threads) pthread_join(thread, 0);
    fwrite(out, sizeof out, 1, stdout);
}
#endif

#define OUTLINE DEVICE __attribute__((noinline))

// These are operands in a constant bank, as a kernel's parameters are.
CONSTANT u64 given[4] = {0, 9, 0x80000000, 0xfedcba9876543210};

struct Record {
    u64 wide;
    unsigned char tiny;
    u32 words[12];
    short half;
};

DEVICE u32 bits(float real) { return __builtin_bit_cast(u32, real); }
DEVICE u64 bits(double real) { return __builtin_bit_cast(u64, real); }
OUTLINE u32 descend(u32 depth, u32 x) { return depth ? descend(depth - 1, x * 3) ^ descend(depth / 2, x + 1) * 5 : x; }
OUTLINE void bump(u32 *word, u32 x) { *word = *word * 9 + x; }

OUTLINE Record stir(Record record, u32 x) {
    record.words[x % 12] += record.tiny + record.half;
    record.wide = record.wide * 7 + record.words[x / 12 % 12];
    record.tiny += x;
    return record;
}

#define VARIABLES(x, y)                                                                                    \
    u32 a = x, b = y, c = a * 2654435761u, d = b ^ 0x5bd1e995, e = a + b, f = 7, array[8] = {a, b, c, d}; \
    u64 v = c * 0x9e3779b97f4a7c15ull, w = d;                                                              \
    unsigned short h = c;                                                                                  \
    signed char s = d
#define DIGEST (a + 3 * b + 5 * c + 7 * d + 9 * e + 11 * f + h + s + array[a % 8] + (u32)((v ^ w) % 4294967291u))

// Records what a GPU's shuffles give, as tests/instructions/shuffles.txt has it.
//
//     nvcc -arch=native tools/record_shuffles.cu -o record && ./record > tests/instructions/shuffles.txt
#include <cstdio>

struct Outcome {
    unsigned value[32], valid[32];
};

// Lane n offers 100 + n, and asks for lane `lane + step * n`.
__global__ void shuffle(Outcome *out, int mode, unsigned mask, unsigned lane, unsigned step, unsigned control) {
    unsigned n = threadIdx.x, value = 0, valid = 0;
    if (!(mask >> n & 1)) return;
#define SHUFFLE(name)                                                                            \
    asm volatile("{ .reg .pred p; shfl.sync." name ".b32 %0|p, %2, %3, %4, %5; selp.u32 %1, 1, 0, p; }" \
                 : "=r"(value), "=r"(valid) : "r"(100 + n), "r"(lane + step * n), "r"(control), "r"(mask))
    if (mode == 0) SHUFFLE("idx");
    if (mode == 1) SHUFFLE("up");
    if (mode == 2) SHUFFLE("down");
    if (mode == 3) SHUFFLE("bfly");
    out->value[n] = value, out->valid[n] = valid;
}

static void record(Outcome *out, int mode, unsigned mask, unsigned lane, unsigned step, unsigned control) {
    static const char *const MODES[] = {"IDX", "UP", "DOWN", "BFLY"};
    *out = {};
    shuffle<<<1, 32>>>(out, mode, mask, lane, step, control);
    cudaDeviceSynchronize();
    unsigned valid = 0;
    for (int n = 0; n < 32; n++) valid |= out->valid[n] << n;
    printf("%s %x %x %x %x %x ", MODES[mode], mask, lane, step, control, valid);
    for (int n = 0; n < 32; n++) printf("%02x", out->value[n]);
    puts("");
}

int main() {
    cudaDeviceProp card;
    Outcome *out;
    cudaGetDeviceProperties(&card, 0);
    cudaMallocManaged(&out, sizeof *out);
    printf("# Recorded on an %s by tools/record_shuffles.cu. In hexadecimal: the mode, the executing lanes, the lane\n"
           "# operand and its step, the control operand, the lanes whose predicate was set, and each lane's value.\n", card.name);
    const unsigned asks[][2] = {{0, 0}, {1, 0}, {3, 0}, {16, 0}, {37, 0}, {5, 7}};
    for (int mode = 0; mode < 4; mode++) {
        for (unsigned width = 1; width <= 32; width *= 2)
            for (auto &ask : asks)
                for (unsigned mask : {0xffffffffu, 0x0000ffffu, 0x6db6db6du})
                    record(out, mode, mask, ask[0], ask[1], (32 - width) << 8 | (mode == 1 ? 0 : 31));
        // Controls that CUDA's intrinsics never make.
        for (unsigned control : {0x000bu, 0x0a15u, 0x1803u, 0xffffe0e9u}) record(out, mode, ~0u, 5, 7, control);
    }
    return cudaGetLastError();
}

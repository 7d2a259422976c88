// One planted bug to a kernel. Each runs as 4 blocks of 64 threads, on three buffers of 4,096 zeros.
#define KERNEL(name) extern "C" __global__ void name(int *a, int *b, int *c)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(histogram_without_atomics) { b[a[I] & 3]++; }

KERNEL(sum_without_atomics) {
    if (T == 0) *b += a[I];
}

KERNEL(maximum_without_atomics) {
    if ((int)I > *b) *b = I;
}

KERNEL(stencil_in_place) { a[I + 1] = a[I] + a[I + 2]; }

KERNEL(shift_in_place) { a[I] = a[I + 1]; }

KERNEL(block_index_forgotten) { a[T] = I; }

KERNEL(bytes_overlap_between_blocks) { ((char *)a)[blockIdx.x * 63 + T] = I; }

KERNEL(barrier_taken_for_the_whole_grid) {
    a[I] = I;
    __syncthreads();
    b[I] = a[(I + 64) % 256];
}

KERNEL(fence_taken_for_a_barrier) {
    a[I] = I;
    __threadfence();
    b[I] = a[255 - I];
}

KERNEL(sum_cleared_in_the_same_kernel) {
    if (I == 0) *b = 0;
    __syncthreads();
    atomicAdd(b, a[I]);
}

KERNEL(sum_read_before_all_have_added) {
    atomicAdd(b, a[I] + 1);
    __syncthreads();
    c[I] = *b;
}

KERNEL(last_thread_changes_what_all_read) {
    b[I] = *a;
    if (I == 255) *a = 1;
}

KERNEL(lanes_write_one_word) {
    if (I < 32) *a = T;
}

KERNEL(lanes_write_one_shared_word) {
    __shared__ int slot[32];
    if (T < 32) slot[T / 2] = T;
    __syncthreads();
    if (T < 16) a[I] = slot[T];
}

KERNEL(ticket_without_a_fence) {
    __shared__ bool last;
    if (T == 0) {
        a[blockIdx.x] = blockIdx.x;
        last = atomicAdd(b, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && T < gridDim.x) c[T] = a[T];
    if (last && T == 0) *b = 0;
}

KERNEL(fence_after_the_ticket) {
    __shared__ bool last;
    if (T == 0) {
        a[blockIdx.x] = blockIdx.x;
        last = atomicAdd(b, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (last && T < gridDim.x) c[T] = a[T];
}

KERNEL(fence_for_the_block_alone) {
    if (T != 0) return;
    volatile int *flag = b;
    if (blockIdx.x > 0) {
        while (!flag[blockIdx.x - 1]) {}
        a[blockIdx.x] = a[blockIdx.x - 1] + 1;
    }
    __threadfence_block();
    flag[blockIdx.x] = 1;
}

KERNEL(flag_before_the_data) {
    volatile int *flag = b, *data = a;
    if (I == 0) {
        *flag = 1;
        __threadfence();
        *data = 7;
    } else if (I == 64) {
        while (!*flag) {}
        *c = *data;
    }
}

KERNEL(one_update_outside_the_lock) {
    if (T != 0) return;
    while (atomicCAS(b, 0, 1) != 0) {}
    *(volatile int *)a += 1;
    __threadfence();
    atomicExch(b, 0);
    *(volatile int *)c += 1;
}

KERNEL(second_barrier_missing) {
    __shared__ int x[64], y[64];
    int sum = 0;
    for (int tile = 0; tile < 3 + *c; tile++) {
        x[T] = a[tile * 64 + T];
        y[T] = a[tile * 64 + T + 1024];
        __syncthreads();
        for (int k = 0; k < 64; k++) sum += x[k] * y[63 - k];
    }
    b[I] = sum;
}

KERNEL(barrier_missing_between_two_pairs) {
    __shared__ int x[64], y[64];
    x[T] = a[I];
    y[T] = a[I + 256];
    b[I] = x[63 - T];
    c[I] = y[63 - T];
}

KERNEL(shared_flag_without_a_barrier) {
    __shared__ int flag;
    if (T == 0) flag = a[blockIdx.x];
    if (flag) b[I] = 1;
}

KERNEL(shared_count_cleared_without_a_barrier) {
    __shared__ int count;
    if (T == 0) count = 0;
    if (atomicAdd(&count, 1) < 8) b[I] = 1;
}

KERNEL(shared_bins_merged_too_soon) {
    __shared__ int bins[64];
    bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[a[I] + 40], 1);
    atomicAdd(&b[T], bins[T]);
}

KERNEL(flag_cleared_while_others_test_it) {
    __shared__ volatile int changed;
    int rounds = 0;
    do {
        if (T == 0) changed = 0;
        __syncthreads();
        if (T == 5 && ++rounds < 3) changed = 1;
        __syncthreads();
    } while (changed);
}

KERNEL(a_warp_skips_a_barrier) {
    if (T < 32) { a[I] = 1; __syncthreads(); }
    a[I] += 2;
    __syncthreads();
    a[I] *= 3;
}

KERNEL(a_barrier_on_each_side) {
    __shared__ int slot[64];
    if (T % 2) {
        slot[T] = a[I];
        __syncthreads();
        b[I] = slot[63 - T];
    } else {
        slot[T] = 2;
        __syncthreads();
        c[I] = slot[63 - T] * 3;
    }
}

KERNEL(one_too_far) {
    int i = I + 3841;
    int x = a[i];
    int y = b[i];
    c[i] = x + y;
}

KERNEL(shared_array_never_written) {
    __shared__ int slot[128];
    slot[T] = 1;
    __syncthreads();
    if (slot[T + 64] > 0) a[I] = 1;
    if (slot[127 - T] > 1) b[I] = 1;
}

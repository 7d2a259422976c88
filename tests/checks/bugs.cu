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

KERNEL(reduction_without_its_barrier) {
    __shared__ int sums[64];
    sums[T] = a[I];
    for (int half = blockDim.x / 2; half > 0; half /= 2)
        if (T < half) sums[T] += sums[T + half];
    if (T == 0) b[blockIdx.x] = sums[0];
}

KERNEL(barrier_inside_the_test) {
    __shared__ int sums[64];
    sums[T] = a[I];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2)
        if (T < half) {
            sums[T] += sums[T + half];
            __syncthreads();
        }
    if (T == 0) b[blockIdx.x] = sums[0];
}

KERNEL(scan_in_one_buffer) {
    __shared__ int sums[64];
    sums[T] = a[I] + 1;
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        if (T >= step) sums[T] += sums[T - step];
        __syncthreads();
    }
    b[I] = sums[T];
}

KERNEL(transpose_in_place) { a[I % 16 * 16 + I / 16] = a[I] + I; }

KERNEL(append_without_atomics) {
    if (T == 3) {
        int at = (*b)++;
        c[at] = I;
    }
}

KERNEL(append_by_every_thread) {
    if (a[I] == 0) c[(*b)++] = I;
}

KERNEL(append_reads_the_count_again) {
    if (T % 32 == 0) {
        atomicAdd(b, 1);
        c[*(volatile int *)b] = I;
    }
}

KERNEL(minimum_and_its_place) {
    int cost = 1000 - I;
    if (T == 0 && (*b == 0 || cost < *b)) {
        *b = cost;
        *c = I;
    }
}

KERNEL(lock_without_a_fence) {
    if (T != 0) return;
    while (atomicCAS(b, 0, 1) != 0) {}
    *a += 1;
    atomicExch(b, 0);
}

KERNEL(atomic_beside_a_plain_update) {
    if (T != 0) return;
    if (blockIdx.x % 2) atomicAdd(b, 1);
    else *b += 2;
}

KERNEL(shared_histogram_without_atomics) {
    __shared__ int bins[16];
    if (T < 16) bins[T] = 0;
    __syncthreads();
    bins[(a[I] + T) % 16]++;
    __syncthreads();
    if (T < 16) atomicAdd(&b[T], bins[T]);
}

KERNEL(bins_merged_without_atomics) {
    __shared__ int bins[16];
    if (T < 16) bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[(a[I] + T) % 16], 1);
    __syncthreads();
    if (T < 16) b[T] += bins[T];
}

KERNEL(bins_never_cleared) {
    __shared__ int bins[16];
    atomicAdd(&bins[(a[I] + T) % 16], 1);
    __syncthreads();
    if (T < 16 && bins[T] > 2) b[I] = 1;
}

KERNEL(every_thread_clears_the_sum) {
    __shared__ int sum;
    sum = 0;
    atomicAdd(&sum, a[I] + 1);
    __syncthreads();
    b[I] = sum;
}

KERNEL(first_block_adds_up_too_soon) {
    if (T == 0) a[blockIdx.x] = blockIdx.x + 1;
    __syncthreads();
    if (I == 0) *b = a[0] + a[1] + a[2] + a[3];
}

KERNEL(last_block_by_its_index) {
    if (T == 0) a[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    __syncthreads();
    if (blockIdx.x == gridDim.x - 1 && T == 0) *b = a[0] + a[1] + a[2] + a[3];
}

KERNEL(stride_of_one_block) {
    for (int i = I; i < 1024; i += blockDim.x) a[i] += 1;
}

KERNEL(odd_even_sort_across_blocks) {
    for (int phase = 0; phase < 4; phase++) {
        int i = 2 * I + phase % 2, low = a[i] + (phase == 0) * (999 - i), high = a[i + 1];
        if (low > high) a[i] = high, a[i + 1] = low;
        __syncthreads();
    }
}

KERNEL(relaxation_without_atomics) {
    int next = I * 7 % 50, distance = -(int)I - 1;
    if (distance < a[next]) a[next] = distance;
}

KERNEL(claim_without_atomics) {
    int slot = I % 50;
    if (T % 32 == 0 && a[slot % 2] == 0) a[slot % 2] = I + 1;
}

KERNEL(bits_without_atomics) {
    if (T % 32 == 0) *b |= 1 << I / 32;
}

KERNEL(one_warp_counts) {
    if (I < 32) ++*b;
}

KERNEL(one_warp_counts_in_shared_memory) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    if (T < 32 && a[I] == 0) count++;
    __syncthreads();
    if (T == 0) b[blockIdx.x] = count;
}

KERNEL(halo_read_before_the_barrier) {
    __shared__ int tile[66];
    tile[T + 1] = a[I + 1];
    if (T == 0) tile[0] = a[I], tile[65] = a[I + 65];
    b[I] = tile[T] + tile[T + 1] + tile[T + 2];
}

KERNEL(halo_never_loaded) {
    __shared__ int tile[66];
    tile[T + 1] = a[I + 1];
    __syncthreads();
    b[I] = tile[T] + tile[T + 1] + tile[T + 2];
}

KERNEL(rounds_differ_by_warp) {
    for (int round = 0; round <= T / 32; round++) {
        a[I] += round;
        __syncthreads();
    }
    __syncthreads();
    b[I] = 1;
}

KERNEL(rounds_differ_by_lane) {
    for (int i = T; i < 100; i += 64) {
        a[blockIdx.x * 128 + i] += 1;
        __syncthreads();
    }
    b[I] = 1;
}

__device__ __noinline__ void put(int *to, int value) { *to = value; __syncthreads(); }
KERNEL(barrier_in_a_function_that_some_call) {
    if (T < 40) put(a + I, 1);
    b[I] = 2;
}

KERNEL(shared_array_too_short) {
    __shared__ int slot[32];
    slot[T] = a[I];
    __syncthreads();
    b[I] = slot[63 - T];
}

KERNEL(index_below_zero) { b[I] = a[(int)I - 1] + a[I]; }

KERNEL(doubles_summed_without_atomics) {
    if (T == 0) *(double *)b += I;
}

KERNEL(vectors_overlap) {
    if (T == 0) ((int4 *)a)[blockIdx.x] = make_int4(I, I, I, I);
    if (T == 32) b[blockIdx.x] = a[(blockIdx.x + 1) % 4 * 4 + 3];
}

KERNEL(ticket_taken_before_the_block_is_done) {
    __shared__ bool last;
    a[I] = I;
    __threadfence();
    if (T == 0) last = atomicAdd(b, 1) == gridDim.x - 1;
    __syncthreads();
    if (last) c[T] = a[T] + a[T + 64] + a[T + 128];
}

KERNEL(sum_never_started) {
    int sums[8];
    for (int i = 0; i < 8 + *c; i++) sums[(i + *c) % 8] += a[i];
    if (sums[*c] > 5) b[I] = 1;
}

// Correct kernels, in which threads share memory on purpose. Each runs as 4 blocks of 64 threads, on three buffers of
// 4,096 zeros.
#define KERNEL(name) extern "C" __global__ void name(int *a, int *b, int *c)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(all_write_the_same_value) {
    *b = 1;
    a[I % 7] = 5;
    c[I] = *(volatile int *)b;
}

KERNEL(neighbours_own_the_bytes_of_a_word) {
    ((char *)a)[T * 4 + blockIdx.x] += I;
    ((short *)b)[(T % 32) * 8 + blockIdx.x * 2 + T / 32] = I;
}

KERNEL(a_barrier_orders_global_memory) {
    a[I] = I;
    __syncthreads();
    int other = a[blockIdx.x * 64 + 63 - T];
    __syncthreads();
    a[I] = other;
}

KERNEL(lanes_in_lock_step) {
    __shared__ volatile int sums[96];
    sums[T] = a[I];
    __syncthreads();
    if (T < 32)
        for (int half = 32; half > 0; half /= 2) sums[T] += sums[T + half];
    if (T == 0) b[blockIdx.x] = sums[0];
}

KERNEL(search_marks_the_next_level) {
    int level = *c + 1;
    if (a[I] != level - 1) return;
    for (int edge = 1; edge < 4; edge++) {
        int next = (I * 5 + edge * 37) % 256;
        if (a[next] == 0) {
            a[next] = level;
            *b = 1;
        }
    }
}

KERNEL(search_stops_once_found) {
    volatile int *found = b;
    for (int i = I; i < 4096 && !*found; i += 256)
        if (a[i] == 0 && i > 600) *found = 1;
}

KERNEL(compare_and_swap_loop) {
    int old = *b, assumed;
    do {
        assumed = old;
        old = atomicCAS(b, assumed, assumed * 3 + 1);
    } while (old != assumed);
}

KERNEL(shared_compare_and_swap_loop) {
    __shared__ int product;
    if (T == 0) product = 1;
    __syncthreads();
    int old = product, assumed;
    do {
        assumed = old;
        old = atomicCAS(&product, assumed, assumed * 3);
    } while (old != assumed);
    __syncthreads();
    a[I] = product;
}

KERNEL(look_before_an_atomic) {
    if ((int)I > *b) atomicMax(b, I);
    if (*c < 100) a[atomicAdd(c, 1)] = I;
}

KERNEL(hash_table) {
    int key = I % 100 + 1;
    for (int slot = key * 7 % 128;; slot = (slot + 1) % 128) {
        int there = a[slot];
        if (there == 0) there = atomicCAS(&a[slot], 0, key);
        if (there == 0 || there == key) {
            atomicAdd(&b[slot], 1);
            break;
        }
    }
}

KERNEL(last_block_adds_up) {
    __shared__ bool last;
    a[I] = I;
    __threadfence();
    __syncthreads();
    if (T == 0) last = atomicInc((unsigned *)b, 100) == gridDim.x - 1;
    __syncthreads();
    if (!last) return;
    a[T] += a[T + 64] + a[T + 128] + a[T + 192];
    if (T == 0) *b = 0;
}

KERNEL(one_fence_for_the_whole_block) {
    __shared__ int ticket;
    a[I] = I;
    atomicAdd(c, 1);
    __syncthreads();
    if (T == 0) {
        __threadfence();
        ticket = atomicAdd(b, 1);
    }
    __syncthreads();
    if (ticket == gridDim.x - 1) c[T + 1] = a[T] + a[T + 64] + *c;
}

__device__ void wait_for_the_grid(int *arrived, int goal) {
    __syncthreads();
    if (T == 0) {
        __threadfence();
        atomicAdd(arrived, 1);
        while (*(volatile int *)arrived < goal) {}
    }
    __syncthreads();
}

KERNEL(grid_barrier) {
    volatile int *values = a;
    for (int round = 0; round < 3; round++) {
        int other = values[(I + 70) % 256];
        wait_for_the_grid(b, (2 * round + 1) * gridDim.x);
        values[I] = other + I;
        wait_for_the_grid(b, (2 * round + 2) * gridDim.x);
    }
}

KERNEL(grid_barrier_of_flags) {
    volatile int *in = b, *out = b + 64;
    a[I] = I;
    __threadfence();
    __syncthreads();
    if (T == 0) in[blockIdx.x] = 1;
    if (blockIdx.x == 0) {
        if (T < gridDim.x)
            while (in[T] != 1) {}
        __syncthreads();
        __threadfence();
        if (T < gridDim.x) out[T] = 1;
    }
    if (T == 0)
        while (out[blockIdx.x] != 1) {}
    __syncthreads();
    c[I] = ((volatile int *)a)[255 - I];
}

KERNEL(chained_scan) {
    volatile int *flag = b, *sum = a;
    if (T != 0) return;
    int before = 0;
    if (blockIdx.x > 0) {
        int ready;
        do ready = flag[blockIdx.x - 1];
        while (!ready);
        before = sum[blockIdx.x - 1];
        flag[blockIdx.x - 1] = 0;
    }
    sum[blockIdx.x] = before + blockIdx.x;
    __threadfence();
    flag[blockIdx.x] = 1;
}

KERNEL(value_is_its_own_flag) {
    volatile int *sum = a;
    if (T != 0) return;
    int before = 1;
    if (blockIdx.x < gridDim.x - 1)
        while ((before = sum[blockIdx.x + 1]) == 0) {}
    sum[blockIdx.x] = before + 1;
}

KERNEL(flag_through_atomics) {
    if (I == 255) {
        *a = 7;
        __threadfence();
        atomicExch(b, 1);
    } else if (T == 0) {
        while (atomicAdd(b, 0) == 0) {}
        c[blockIdx.x] = *(volatile int *)a;
    }
}

KERNEL(spin_lock) {
    if (T % 32 != 0) return;
    while (atomicCAS(b, 0, 1) != 0) {}
    __threadfence();
    *(volatile int *)a += 1;
    __threadfence();
    atomicExch(b, 0);
}

KERNEL(spin_lock_freed_by_a_store) {
    if (T % 32 != 0) return;
    for (int round = 0; round < 2; round++) {
        while (atomicExch(b, 1) != 0) {}
        *(volatile int *)a += 1;
        a[1 + round] += I;
        __threadfence();
        *(volatile int *)b = 0;
    }
}

KERNEL(spin_lock_in_shared_memory) {
    __shared__ int lock;
    __shared__ volatile int count;
    if (T == 0) lock = count = 0;
    __syncthreads();
    if (T % 32 == 0) {
        while (atomicCAS(&lock, 0, 1) != 0) {}
        count = count + 1;
        __threadfence_block();
        atomicExch(&lock, 0);
    }
    __syncthreads();
    a[I] = count;
}

KERNEL(warps_hand_over_by_a_flag) {
    __shared__ volatile int ready, box[32];
    if (T == 0) ready = 0;
    __syncthreads();
    if (T >= 32) {
        box[T - 32] = I;
        __threadfence_block();
        ready = 1;
    } else {
        while (!ready) {}
        a[I] = box[31 - T];
    }
}

KERNEL(tagged_histogram) {
    __shared__ volatile unsigned bins[2][32];
    bins[T / 32][T % 32] = 0;
    volatile unsigned *bin = &bins[T / 32][a[I] + T % 3];
    unsigned count;
    do {
        count = T << 27 | (*bin & 0x7ffffff) + 1;
        *bin = count;
    } while (*bin != count);
    b[I] = bins[T / 32][T % 32];
}

KERNEL(work_queue) {
    for (int item; (item = atomicAdd(b, 1)) < 1000;) a[item] += item;
}

KERNEL(the_heap_is_reused) {
    if (T % 32 != 0) return;
    volatile int *own = (int *)malloc(16);
    own[0] = I;
    a[I] = own[0];
    free((void *)own);
}

KERNEL(warps_leave_before_a_barrier) {
    if (T >= 32) return;
    a[I] = T;
    __syncthreads();
    b[I] = a[I ^ 1];
}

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

KERNEL(append_by_a_warps_leader) {
    __shared__ volatile int starts[2];
    unsigned wanted = __ballot(I % 3 == 0), lane = T % 32;
    if (lane == 0) starts[T / 32] = atomicAdd(b, __popc(wanted));
    if (I % 3 == 0) c[starts[T / 32] + __popc(wanted & ((1u << lane) - 1))] = I;
}

KERNEL(warp_keeps_a_count_in_lock_step) {
    __shared__ volatile int counts[2];
    counts[T / 32] = 0;
    for (int round = 0; round < 3; round++) counts[T / 32] += __popc(__ballot((I + round) % 3 == 0));
    a[I] = counts[T / 32];
}

KERNEL(block_takes_work_from_a_queue) {
    __shared__ int item;
    for (;;) {
        if (T == 0) item = atomicAdd(b, 1);
        __syncthreads();
        int own = item;
        __syncthreads();
        if (own >= 20) break;
        a[own * 64 + T] += own;
    }
}

KERNEL(float_maximum_by_compare_and_swap) {
    float own = I * 37 % 101;
    int old = *b;
    while (__int_as_float(old) < own) {
        int seen = atomicCAS(b, old, __float_as_int(own));
        if (seen == old) break;
        old = seen;
    }
}

KERNEL(double_sum_by_compare_and_swap) {
    unsigned long long *sum = (unsigned long long *)b, old = *sum, assumed;
    do {
        assumed = old;
        old = atomicCAS(sum, assumed, __double_as_longlong(I + __longlong_as_double(assumed)));
    } while (old != assumed);
}

KERNEL(float_sum_by_exchange) {
    float own = I;
    while ((own = atomicExch((float *)b, atomicExch((float *)b, 0.0f) + own)) != 0.0f) {}
}

KERNEL(claim_by_compare_and_swap) {
    int node = I * 7 % 50;
    if (atomicCAS(&a[node], 0, 1) == 0) {
        a[64 + node] = I;
        c[atomicAdd(b, 1)] = node;
    }
}

KERNEL(list_pushed_by_exchange) { a[I] = atomicExch(&b[I % 5], I + 1); }

KERNEL(stack_pushed_by_compare_and_swap) {
    if (T % 32) return;
    int top;
    do {
        top = *(volatile int *)b;
        a[I] = top;
        __threadfence();
    } while (atomicCAS(b, top, I + 1) != top);
}

KERNEL(ticket_lock) {
    if (T % 32) return;
    int ticket = atomicAdd(b, 1);
    while (((volatile int *)b)[1] != ticket) {}
    __threadfence();
    *(volatile int *)a += I;
    __threadfence();
    atomicAdd(b + 1, 1);
}

KERNEL(ticket_lock_passed_on_by_a_store) {
    if (T) return;
    int ticket = atomicAdd(b, 1);
    volatile int *turn = b + 1;
    while (*turn != ticket) {}
    *(volatile int *)a += I;
    __threadfence();
    *turn = ticket + 1;
}

KERNEL(lock_held_by_a_whole_block) {
    if (T == 0)
        while (atomicCAS(b, 0, 1) != 0) {}
    __syncthreads();
    ((volatile int *)a)[T] += I;
    __threadfence();
    __syncthreads();
    if (T == 0) atomicExch(b, 0);
}

KERNEL(lock_tested_before_it_is_tried) {
    if (T) return;
    do
        while (*(volatile int *)b) {}
    while (atomicExch(b, 1));
    *(volatile int *)a += 1;
    __threadfence();
    atomicExch(b, 0);
}

KERNEL(barrier_that_flips_its_sense) {
    volatile int *sense = b + 1, *values = a;
    for (int round = 1; round < 5; round++) {
        if (round % 2) values[I] = I + round;
        else c[I] = values[(I + 100) % 256];
        __threadfence();
        __syncthreads();
        if (T == 0) {
            if (atomicAdd(b, 1) == gridDim.x - 1) {
                *b = 0;
                __threadfence();
                *sense = round % 2;
            } else
                while (*sense != round % 2) {}
        }
        __syncthreads();
    }
}

KERNEL(look_back_over_earlier_blocks) {
    volatile int *state = b, *own = a, *upto = a + 64;
    __shared__ int place;
    if (T == 0) {
        int at = place = atomicAdd(c, 1), before = 0;
        own[at] = at + 5;
        __threadfence();
        state[at] = 1;
        for (int other = at - 1; other >= 0; other--) {
            int seen;
            while ((seen = state[other]) == 0) {}
            before += seen == 2 ? upto[other] : own[other];
            if (seen == 2) break;
        }
        upto[at] = before + at + 5;
        __threadfence();
        state[at] = 2;
    }
    __syncthreads();
    c[64 + I] = place;
}

KERNEL(second_child_goes_on_up_the_tree) {
    volatile int *sum = a;
    int node = 256 + I;
    sum[node] = I;
    for (node /= 2; node > 0; node /= 2) {
        __threadfence();
        if (atomicAdd(&b[node], 1) == 0) return;
        sum[node] = sum[2 * node] + sum[2 * node + 1];
    }
}

KERNEL(ring_between_two_blocks) {
    volatile int *head = b, *tail = b + 32, *ring = a;
    if (T || blockIdx.x > 1) return;
    for (int i = 0; i < 12; i++)
        if (blockIdx.x == 0) {
            while (i - *tail >= 4) {}
            ring[i % 4] = i * i;
            __threadfence();
            *head = i + 1;
        } else {
            while (*head <= i) {}
            c[i] = ring[i % 4];
            __threadfence();
            *tail = i + 1;
        }
}

KERNEL(relaxation_by_atomic_minimum) {
    int next = I * 7 % 256, distance = a[I] - 1 - I % 5;
    if (distance < a[next]) {
        atomicMin(&a[next], distance);
        *b = 1;
    }
}

KERNEL(scan_in_two_buffers) {
    __shared__ int sums[2][64];
    int side = 0;
    sums[0][T] = a[I] + 1;
    __syncthreads();
    for (int step = 1; step < 64; step *= 2, side ^= 1) {
        sums[side ^ 1][T] = sums[side][T] + (T >= step ? sums[side][T - step] : 0);
        __syncthreads();
    }
    b[I] = sums[side][T];
}

KERNEL(barrier_on_each_side_of_a_blocks_choice) {
    __shared__ int slot[64];
    if (blockIdx.x % 2) {
        slot[T] = 1;
        __syncthreads();
        b[I] = slot[63 - T];
    } else {
        slot[63 - T] = a[I];
        __syncthreads();
        c[I] = slot[T];
    }
}

KERNEL(loop_until_no_thread_changes) {
    __shared__ int labels[65];
    labels[T] = T, labels[64] = 64;
    __syncthreads();
    for (bool changed = true; __syncthreads_or(changed);) {
        int next = labels[T + 1];
        __syncthreads();
        if ((changed = next > labels[T])) labels[T] = next;
    }
    a[I] = labels[T];
}

KERNEL(any_thread_raises_a_shared_flag) {
    __shared__ bool found;
    if (T == 0) found = false;
    __syncthreads();
    if (T % 7 == 3) found = true;
    __syncthreads();
    if (found) a[I] = 1;
}

KERNEL(every_thread_sets_the_same_table) {
    __shared__ int table[4];
    for (int i = 0; i < 4; i++) table[i] = a[i] + i;
    b[I] = table[T % 4];
}

KERNEL(red_cells_read_black_ones) {
    int i = 2 * I + 1;
    a[i] = a[i - 1] + a[i + 1] + 1;
}

KERNEL(threads_past_the_end_leave) {
    __shared__ int slot[64];
    if (I >= 200) return;
    slot[T] = a[I];
    __syncthreads();
    b[I] = slot[T ^ 1];
}

KERNEL(lanes_elect_one_by_writing) {
    __shared__ volatile int winner[2];
    winner[T / 32] = T;
    if (winner[T / 32] == T) a[I / 32] = 1;
}

KERNEL(counter_wraps_for_the_next_launch) {
    __shared__ bool last;
    if (T == 0) {
        atomicAdd(a, I);
        __threadfence();
        last = atomicInc((unsigned *)b, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && T == 0) {
        *c = *(volatile int *)a / 4;
        *a = 0;
    }
}

KERNEL(last_warp_of_a_block_adds_up) {
    __shared__ int done;
    __shared__ volatile int parts[2];
    if (T == 0) done = 0;
    __syncthreads();
    if (T % 32) return;
    parts[T / 32] = I;
    __threadfence_block();
    if (atomicAdd(&done, 1) == 1) a[blockIdx.x] = parts[0] + parts[1];
}

KERNEL(key_published_after_its_value) {
    volatile int *state = b, *value = a;
    if (T % 32) return;
    if (atomicCAS(b, 0, 1) == 0) {
        *value = 42;
        __threadfence();
        *state = 2;
    }
    while (*state != 2) {}
    c[I] = *value;
}

KERNEL(padded_tile_is_partly_unwritten) {
    __shared__ int tile[8][9];
    tile[T / 8][T % 8] = a[I];
    __syncthreads();
    int next = tile[T % 8][T / 8 + 1];
    b[I] = T / 8 < 7 ? next : 0;
}

KERNEL(bytes_counted_by_atomics_on_their_word) { atomicAdd(&b[I % 10 / 4], 1 << I % 10 % 4 * 8); }

KERNEL(sums_by_atomics_and_other_words_by_stores) {
    atomicAdd(&a[I % 4 * 2], 1);
    if (T == 0) a[blockIdx.x * 2 + 1] = I;
}

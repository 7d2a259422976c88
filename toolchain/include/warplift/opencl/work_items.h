// A work-item's place, synchronisation, and copies that a work-group makes together.
#pragma once

// The driver describes a range in words of a constant variable, which are zero for a plain launch. See `Range`.
#define __LAUNCH_WORD(offset) \
    ({ uint word; __asm__("ld.const.u32 %0, [__warplift_launch+" #offset "];" : "=r"(word)); word; })
#define __LAUNCH_WORDS(name, x, y, z) \
    __CL uint name(uint axis) { \
        return axis == 0 ? __LAUNCH_WORD(x) : axis == 1 ? __LAUNCH_WORD(y) : axis == 2 ? __LAUNCH_WORD(z) : 0; \
    }
__LAUNCH_WORDS(__first_id, 4, 8, 12)
__LAUNCH_WORDS(__offset, 16, 20, 24)
__LAUNCH_WORDS(__first_group, 28, 32, 36)
__LAUNCH_WORDS(__other_groups, 40, 44, 48)

#define __REGISTERS(name, beyond)                                                                         \
    __CL uint __##name(uint axis) {                                                                       \
        return axis == 0 ? __nvvm_read_ptx_sreg_##name##_x() : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
             : axis == 2 ? __nvvm_read_ptx_sreg_##name##_z() : beyond;                                    \
    }
__REGISTERS(tid, 0) __REGISTERS(ntid, 1) __REGISTERS(ctaid, 0) __REGISTERS(nctaid, 1)

#define __PLACE(name, ...) __CL size_t name(uint axis) { return __VA_ARGS__; }
#define __DEFINE_get_local_id __PLACE(get_local_id, __tid(axis))
#define __DEFINE_get_local_size __PLACE(get_local_size, __ntid(axis))
#define __DEFINE_get_group_id __PLACE(get_group_id, __ctaid(axis) + __first_group(axis))
#define __DEFINE_get_num_groups __PLACE(get_num_groups, __nctaid(axis) + __other_groups(axis))
#define __DEFINE_get_global_id __PLACE(get_global_id, __ctaid(axis) * __ntid(axis) + __first_id(axis) + __tid(axis))
#define __DEFINE_get_global_size __PLACE(get_global_size, (__nctaid(axis) + __other_groups(axis)) * __ntid(axis))
#define __DEFINE_get_global_offset __PLACE(get_global_offset, __offset(axis))

// A plain launch has as many dimensions as its last side over 1.
__CL uint __work_dim(void) {
    uint stated = __LAUNCH_WORD(0);
    return stated ? stated : __nctaid(2) * __ntid(2) > 1 ? 3 : __nctaid(1) * __ntid(1) > 1 ? 2 : 1;
}
#define __DEFINE_get_work_dim __CL uint get_work_dim(void) { return __work_dim(); }

// LLVM 14 moves loads of __local scalars across its own barrier, but never across assembly.
#define __DEFINE_barrier __CL void barrier(cl_mem_fence_flags flags) { __asm__ volatile("bar.sync 0;" ::: "memory"); }
#define __FENCE(name)                                                                   \
    __CL void name(cl_mem_fence_flags flags) {                                          \
        if (flags & CLK_GLOBAL_MEM_FENCE) __asm__ volatile("membar.gl;" ::: "memory");  \
        else __asm__ volatile("membar.cta;" ::: "memory");                              \
    }
#define __DEFINE_mem_fence __FENCE(mem_fence)
#define __DEFINE_read_mem_fence __FENCE(read_mem_fence)
#define __DEFINE_write_mem_fence __FENCE(write_mem_fence)

// Each work-item copies its share at once, so waiting for a copy is waiting for the others.
#define __SHARE_OF(count)                                                                 \
    for (size_t i = (__tid(2) * __ntid(1) + __tid(1)) * __ntid(0) + __tid(0); i < count;  \
         i += __ntid(0) * __ntid(1) * __ntid(2))
#define __COPY(T, To, From, name, parameters, to_index, from_index)                      \
    __CL event_t name(To T *to, const From T *from, parameters, event_t event) {         \
        __SHARE_OF(count) to[to_index] = from[from_index];                               \
        return event;                                                                    \
    }
#define __COUNT_AND_STRIDE size_t count, size_t stride
#define __PLAIN_COPIES(n, T) \
    __COPY(T##n, __local, __global, async_work_group_copy, size_t count, i, i) \
    __COPY(T##n, __global, __local, async_work_group_copy, size_t count, i, i)
#define __STRIDED_COPIES(n, T) \
    __COPY(T##n, __local, __global, async_work_group_strided_copy, __COUNT_AND_STRIDE, i, i * stride) \
    __COPY(T##n, __global, __local, async_work_group_strided_copy, __COUNT_AND_STRIDE, i * stride, i)
#define __AT_EVERY_WIDTH(T, M) M(, T) __WIDTHS(M, T)
#define __DEFINE_async_work_group_copy __NUMBERS(__AT_EVERY_WIDTH, __PLAIN_COPIES)
#define __DEFINE_async_work_group_strided_copy __NUMBERS(__AT_EVERY_WIDTH, __STRIDED_COPIES)
#define __DEFINE_wait_group_events \
    __CL void wait_group_events(int count, event_t *events) { __asm__ volatile("bar.sync 0;" ::: "memory"); }
// Only a hint.
#define __DEFINE_prefetch __CL void prefetch(const __global void *place, size_t count) {}

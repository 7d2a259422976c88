// Cooperative groups within a block.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDACC__

#define __WL_GROUP __device__ __WL_INLINE

namespace cooperative_groups {

__WL_DEVICE unsigned __wl_block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__WL_DEVICE unsigned __wl_block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__WL_DEVICE unsigned __wl_lane() { return __wl_block_rank() % 32; }

// A whole block, or some lanes of one warp.
class thread_group {
protected:
    // None for a block.
    unsigned lanes, threads, rank;
    __WL_GROUP thread_group(unsigned lanes, unsigned threads, unsigned rank)
        : lanes(lanes), threads(threads), rank(rank) {}

public:
    __WL_GROUP unsigned size() const { return threads; }
    __WL_GROUP unsigned num_threads() const { return threads; }
    __WL_GROUP unsigned thread_rank() const { return rank; }
    __WL_GROUP void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }

    // The lanes of this thread's part, if the group is cut into parts of `count` threads.
    __WL_GROUP unsigned __wl_part(unsigned count) const {
        if (!lanes) return ~0u >> (32 - count) << (__wl_lane() & -count);
        unsigned first = __fns(lanes, 0, (rank & -count) + 1), last = __fns(lanes, 0, (rank & -count) + count);
        return lanes & ~0u << first & (last < 32 ? ~0u >> (31 - last) : ~0u);
    }
};

class thread_block : public thread_group {
    __WL_GROUP thread_block() : thread_group(0, __wl_block_size(), __wl_block_rank()) {}
    friend __device__ thread_block this_thread_block();

public:
    __WL_DEVICE void sync() { __syncthreads(); }
    __WL_DEVICE dim3 group_index() { return blockIdx; }
    __WL_DEVICE dim3 thread_index() { return threadIdx; }
    __WL_DEVICE dim3 group_dim() { return blockDim; }
    __WL_DEVICE dim3 dim_threads() { return blockDim; }
};
__WL_GROUP thread_block this_thread_block() { return thread_block(); }

// Any lanes of a warp, which are ranked in order.
class coalesced_group : public thread_group {
protected:
    unsigned part, parts;
    __WL_GROUP coalesced_group(unsigned lanes, unsigned threads, unsigned rank, unsigned part, unsigned parts)
        : thread_group(lanes, threads, rank), part(part), parts(parts) {}

public:
    __WL_GROUP explicit coalesced_group(unsigned lanes, unsigned part = 0, unsigned parts = 1)
        : thread_group(lanes, __popc(lanes), __popc(lanes & ((1u << __wl_lane()) - 1))), part(part), parts(parts) {}
    __WL_GROUP unsigned meta_group_rank() const { return part; }
    __WL_GROUP unsigned meta_group_size() const { return parts; }
    __WL_GROUP void sync() const { __syncwarp(lanes); }
    __WL_GROUP int any(int predicate) const { return __any_sync(lanes, predicate); }
    __WL_GROUP int all(int predicate) const { return __all_sync(lanes, predicate); }
    __WL_GROUP unsigned __wl_where(int predicate) const { return __ballot_sync(lanes, predicate); }
    __WL_GROUP unsigned ballot(int predicate) const {
        unsigned votes = __wl_where(predicate), packed = 0;
        for (unsigned rest = lanes, at = 0; rest; rest &= rest - 1, at++) packed |= unsigned((votes & rest & -rest) != 0) << at;
        return packed;
    }
    template <class T> __WL_GROUP T shfl(T value, unsigned from) const {
        return __shfl(value, __fns(lanes, 0, from % threads + 1));
    }
    template <class T> __WL_GROUP T shfl_up(T value, unsigned by) const { return shfl(value, by <= rank ? rank - by : rank); }
    template <class T> __WL_GROUP T shfl_down(T value, unsigned by) const {
        return shfl(value, by < threads - rank ? rank + by : rank);
    }
};
__WL_GROUP coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

// Neighbouring lanes of a warp.
template <unsigned Size, class Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size && Size <= 32 && !(Size & (Size - 1)), "Warplift's tiles have 1, 2, 4, 8, 16 or 32 threads");

public:
    __WL_GROUP thread_block_tile(unsigned part, unsigned parts)
        : coalesced_group(~0u >> (32 - Size) << (__wl_lane() & -Size), Size, __wl_block_rank() % Size, part, parts) {}
    template <class Other>
    __WL_GROUP thread_block_tile(const thread_block_tile<Size, Other> &tile) : coalesced_group(tile) {}
    __WL_BOTH constexpr unsigned size() { return Size; }
    __WL_BOTH constexpr unsigned num_threads() { return Size; }
    __WL_GROUP unsigned ballot(int predicate) const { return __wl_where(predicate) >> (__wl_lane() & -Size); }
    template <class T> __WL_GROUP T shfl(T value, unsigned from) const { return __shfl(value, from, Size); }
    template <class T> __WL_GROUP T shfl_up(T value, unsigned by) const { return __shfl_up(value, by, Size); }
    template <class T> __WL_GROUP T shfl_down(T value, unsigned by) const { return __shfl_down(value, by, Size); }
    template <class T> __WL_GROUP T shfl_xor(T value, unsigned mask) const { return __shfl_xor(value, mask, Size); }
};

template <unsigned Size, class Parent> __WL_GROUP thread_block_tile<Size, Parent> tiled_partition(const Parent &group) {
    return thread_block_tile<Size, Parent>(group.thread_rank() / Size, (group.size() + Size - 1) / Size);
}
__WL_GROUP coalesced_group tiled_partition(const thread_group &group, unsigned size) {
    if (!size || size > 32 || size & (size - 1)) __trap();
    return coalesced_group(group.__wl_part(size), group.thread_rank() / size, (group.size() + size - 1) / size);
}
__WL_GROUP thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }
__WL_GROUP coalesced_group binary_partition(const coalesced_group &group, bool side) {
    unsigned chosen = group.__wl_where(side), others = group.__wl_where(!side);
    return coalesced_group(side ? chosen : others, side, 2);
}

// The grid gives a thread's place, but its blocks can't wait for each other.
class grid_group {
public:
    __WL_DEVICE __wl_u64 num_blocks() { return __wl_u64(gridDim.x) * gridDim.y * gridDim.z; }
    __WL_DEVICE __wl_u64 block_rank() { return (__wl_u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __WL_DEVICE __wl_u64 size() { return num_blocks() * __wl_block_size(); }
    __WL_DEVICE __wl_u64 num_threads() { return size(); }
    __WL_DEVICE __wl_u64 thread_rank() { return block_rank() * __wl_block_size() + __wl_block_rank(); }
    __WL_DEVICE dim3 group_dim() { return gridDim; }
    __WL_DEVICE dim3 dim_blocks() { return gridDim; }
    __WL_DEVICE dim3 block_index() { return blockIdx; }
    __WL_DEVICE bool is_valid() { return false; }
    __device__ void sync() const __WL_REFUSED("a barrier across the grid needs sm_60, and Warplift's newest card is sm_30");
};
__WL_GROUP grid_group this_grid() { return grid_group(); }

template <class Group> __WL_GROUP void sync(const Group &group) { group.sync(); }
template <class Group> __WL_GROUP unsigned thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __WL_GROUP unsigned group_size(const Group &group) { return group.size(); }

}  // namespace cooperative_groups

#endif
#endif

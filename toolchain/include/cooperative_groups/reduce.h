// Reductions and scans over lanes of a warp.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups {

#define __WL_OPERATION(name, value) \
    template <class T> struct name { __WL_GROUP T operator()(T a, T b) const { return value; } };
__WL_OPERATION(plus, a + b)
__WL_OPERATION(less, b < a ? b : a)
__WL_OPERATION(greater, a < b ? b : a)
__WL_OPERATION(bit_and, a & b)
__WL_OPERATION(bit_or, a | b)
__WL_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Op = plus<T>> __WL_GROUP T inclusive_scan(const Group &group, T value, Op op = Op()) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        T before = group.shfl_up(value, step);
        if (group.thread_rank() >= step) value = op(before, value);
    }
    return value;
}
template <class Group, class T, class Op = plus<T>> __WL_GROUP T exclusive_scan(const Group &group, T value, Op op = Op()) {
    T before = group.shfl_up(inclusive_scan(group, value, op), 1);
    return group.thread_rank() ? before : T();
}

template <class T, class Op> __WL_GROUP T reduce(const coalesced_group &group, T value, Op op) {
    return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}
template <unsigned Size, class Parent, class T, class Op>
__WL_GROUP T reduce(const thread_block_tile<Size, Parent> &tile, T value, Op op) {
    for (unsigned step = Size / 2; step; step /= 2) value = op(value, tile.shfl_xor(value, step));
    return value;
}

}  // namespace cooperative_groups
#endif

// Votes and shuffles. A warp runs in lock step, so the `_sync` forms need not wait for the lanes of their mask.
#pragma once

#include "threads.h"

__WL_DEVICE void __syncwarp(unsigned = ~0u) { asm volatile("" ::: "memory"); }

__WL_VOTE(unsigned, __ballot, "vote.ballot.b32 %0, p;")
__WL_VOTE(int, __any, "vote.any.pred p, p; selp.u32 %0, 1, 0, p;")
__WL_VOTE(int, __all, "vote.all.pred p, p; selp.u32 %0, 1, 0, p;")
__WL_DEVICE unsigned __activemask() { return __ballot(1); }
__WL_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) { return __ballot(predicate) & mask; }
__WL_DEVICE int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
__WL_DEVICE int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
__WL_DEVICE int __uni_sync(unsigned mask, int predicate) {
    return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

// The names of CUDA 1 to 4.
__WL_DEVICE bool any(bool predicate) { return __any(predicate); }
__WL_DEVICE bool all(bool predicate) { return __all(predicate); }
__WL_DEVICE unsigned ballot(bool predicate) { return __ballot(predicate); }

// The type in which a value is shuffled: narrow integers widen, as they would for an overloaded function.
template <class T> struct __wl_shuffled { typedef T Type; };
#define __WL_WIDENS(T) template <> struct __wl_shuffled<T> { typedef int Type; };
__WL_WIDENS(bool) __WL_WIDENS(char) __WL_WIDENS(signed char) __WL_WIDENS(unsigned char)
__WL_WIDENS(short) __WL_WIDENS(unsigned short)

// These are templates, so that a program's own overload for doubles wins.
#define __WL_SHUFFLE(name, mode, last_lane)                                                               \
    template <class T> __WL_DEVICE typename __wl_shuffled<T>::Type name(T value, int lane, int width = 32) { \
        typename __wl_shuffled<T>::Type whole = value;                                                    \
        int words[(sizeof whole + 3) / 4] = {0};                                                          \
        __builtin_memcpy(words, &whole, sizeof whole);                                                    \
        _Pragma("unroll") for (unsigned i = 0; i < sizeof words / 4; i++)                                 \
            asm volatile("shfl." mode ".b32 %0, %1, %2, %3;"                                              \
                         : "=r"(words[i]) : "r"(words[i]), "r"(lane), "r"((32 - width) << 8 | last_lane)); \
        __builtin_memcpy(&whole, words, sizeof whole);                                                    \
        return whole;                                                                                     \
    }                                                                                                     \
    template <class T>                                                                                    \
    __WL_DEVICE typename __wl_shuffled<T>::Type name##_sync(unsigned, T value, int lane, int width = 32) { \
        return name<T>(value, lane, width);                                                               \
    }
__WL_SHUFFLE(__shfl, "idx", 31)
__WL_SHUFFLE(__shfl_up, "up", 0)
__WL_SHUFFLE(__shfl_down, "down", 31)
__WL_SHUFFLE(__shfl_xor, "bfly", 31)

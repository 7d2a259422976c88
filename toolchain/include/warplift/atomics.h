// Atomics. Those that came after Fermi are loops around atomicCAS.
#pragma once

#define __WL_ATOMIC(name, T, builtin, As) \
    __WL_DEVICE T name(T *address, T value) { return __nvvm_atom_##builtin((As *)address, value); }
#define __WL_ATOMIC_WORDS(name, builtin) __WL_ATOMIC(name, int, builtin, int) __WL_ATOMIC(name, unsigned, builtin, int)
__WL_ATOMIC_WORDS(atomicAdd, add_gen_i)
__WL_ATOMIC_WORDS(atomicExch, xchg_gen_i)
__WL_ATOMIC_WORDS(atomicAnd, and_gen_i)
__WL_ATOMIC_WORDS(atomicOr, or_gen_i)
__WL_ATOMIC_WORDS(atomicXor, xor_gen_i)
__WL_ATOMIC(atomicMin, int, min_gen_i, int)
__WL_ATOMIC(atomicMin, unsigned, min_gen_ui, unsigned)
__WL_ATOMIC(atomicMax, int, max_gen_i, int)
__WL_ATOMIC(atomicMax, unsigned, max_gen_ui, unsigned)
__WL_ATOMIC(atomicInc, unsigned, inc_gen_ui, unsigned)
__WL_ATOMIC(atomicDec, unsigned, dec_gen_ui, unsigned)
__WL_ATOMIC(atomicAdd, __wl_u64, add_gen_ll, long long)
__WL_ATOMIC(atomicExch, __wl_u64, xchg_gen_ll, long long)

__WL_DEVICE int atomicSub(int *address, int value) { return atomicAdd(address, int(-unsigned(value))); }
__WL_DEVICE unsigned atomicSub(unsigned *address, unsigned value) { return atomicAdd(address, -value); }
__WL_DEVICE float atomicExch(float *address, float value) {
    return __builtin_bit_cast(float, atomicExch((int *)address, __builtin_bit_cast(int, value)));
}
__WL_DEVICE int atomicCAS(int *address, int old, int value) { return __nvvm_atom_cas_gen_i(address, old, value); }
__WL_DEVICE unsigned atomicCAS(unsigned *address, unsigned old, unsigned value) {
    return __nvvm_atom_cas_gen_i((int *)address, old, value);
}
__WL_DEVICE __wl_u64 atomicCAS(__wl_u64 *address, __wl_u64 old, __wl_u64 value) {
    return __nvvm_atom_cas_gen_ll((long long *)address, old, value);
}

// Programs for older cards define the rest themselves. Ours are templates, so that theirs win.

template <class = void> __WL_DEVICE float atomicAdd(float *address, float value) {
    return __nvvm_atom_add_gen_f(address, value);
}

// Replaces `old` by `result`. Even the first read is atomic, so that the race check sees no plain one.
#define __WL_ATOMIC_LOOP(name, T, Bits, result)                                              \
    template <class = void> __WL_DEVICE T name(T *address, T value) {                        \
        for (Bits expected = 0;;) {                                                          \
            T old = __builtin_bit_cast(T, expected);                                         \
            Bits found = atomicCAS((Bits *)address, expected, __builtin_bit_cast(Bits, (T)(result))); \
            if (found == expected) return old;                                               \
            expected = found;                                                                \
        }                                                                                    \
    }
#define __WL_WIDE_ATOMICS(T)                                                                 \
    __WL_ATOMIC_LOOP(atomicMin, T, __wl_u64, value < old ? value : old)                      \
    __WL_ATOMIC_LOOP(atomicMax, T, __wl_u64, value > old ? value : old)                      \
    __WL_ATOMIC_LOOP(atomicAnd, T, __wl_u64, old & value)                                    \
    __WL_ATOMIC_LOOP(atomicOr, T, __wl_u64, old | value)                                     \
    __WL_ATOMIC_LOOP(atomicXor, T, __wl_u64, old ^ value)
__WL_WIDE_ATOMICS(long long)
__WL_WIDE_ATOMICS(__wl_u64)
__WL_ATOMIC_LOOP(atomicAdd, double, __wl_u64, old + value)

// Sixteen bits, within the word that holds them.
template <class = void>
__WL_DEVICE unsigned short atomicCAS(unsigned short *address, unsigned short old, unsigned short value) {
    unsigned *word = (unsigned *)((char *)address - (size_t(address) & 2)), shift = 8 * (size_t(address) & 2);
    for (unsigned others = 0;;) {
        unsigned expected = others | unsigned(old) << shift;
        unsigned found = atomicCAS(word, expected, others | unsigned(value) << shift);
        if (found == expected || (unsigned short)(found >> shift) != old) return found >> shift;
        others = found & ~(0xffffu << shift);
    }
}

// Every atomic is already ordered for the whole system.
#define __WL_SCOPE(name, scope) \
    template <class T, class... Values> __WL_DEVICE T name##scope(T *address, Values... values) { return name(address, T(values)...); }
#define __WL_SCOPES(name) __WL_SCOPE(name, _block) __WL_SCOPE(name, _system)
__WL_SCOPES(atomicAdd) __WL_SCOPES(atomicSub) __WL_SCOPES(atomicExch) __WL_SCOPES(atomicMin) __WL_SCOPES(atomicMax)
__WL_SCOPES(atomicInc) __WL_SCOPES(atomicDec) __WL_SCOPES(atomicCAS) __WL_SCOPES(atomicAnd) __WL_SCOPES(atomicOr)
__WL_SCOPES(atomicXor)

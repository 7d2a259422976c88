// Atomic operations. The names that start with atom_ are the extensions', which also have 64-bit words.
#pragma once

#if __SIZEOF_POINTER__ == 8
#define __ADDRESS "l"
#else
#define __ADDRESS "r"
#endif

// `form` gives the function's other parameters, and the instruction's operands.
#define __ATOMIC_IN(space, name, T, operation, place, form)                                     \
    __CL T name(volatile __##space T *p form##_PARAMETERS(T)) {                                 \
        T old;                                                                                  \
        __asm__ volatile("atom." __SPACE_##space "." operation " %0, [%1], " form##_TEXT ";"    \
                         : "=" place(old) : __ADDRESS(p), form##_OPERANDS(T, place) : "memory"); \
        return old;                                                                             \
    }
#define __SPACE_global "global"
#define __SPACE_local "shared"
#define __VALUE_PARAMETERS(T) , T x
#define __VALUE_TEXT "%2"
#define __VALUE_OPERANDS(T, place) place(x)
#define __NEGATED_PARAMETERS(T) , T x
#define __NEGATED_TEXT "%2"
#define __NEGATED_OPERANDS(T, place) place((T)-(ulong)x)
#define __UP_PARAMETERS(T)
#define __UP_TEXT "%2"
#define __UP_OPERANDS(T, place) place((T)1)
#define __DOWN_PARAMETERS(T)
#define __DOWN_TEXT "%2"
#define __DOWN_OPERANDS(T, place) place((T)-1)
#define __COMPARED_PARAMETERS(T) , T expected, T x
#define __COMPARED_TEXT "%2, %3"
#define __COMPARED_OPERANDS(T, place) place(expected), place(x)

#define __ATOMIC(...) __ATOMIC_IN(global, __VA_ARGS__) __ATOMIC_IN(local, __VA_ARGS__)
#define __WORDS(name, operation, form) \
    __ATOMIC(name, int, operation "32", "r", form) __ATOMIC(name, uint, operation "32", "r", form)
#define __WORDS_AND_LONGS(name, operation, form) \
    __WORDS(name, operation, form) __ATOMIC(name, long, operation "64", "l", form) \
    __ATOMIC(name, ulong, operation "64", "l", form)
#define __EXTREME(name, operation) \
    __ATOMIC(name, int, operation ".s32", "r", __VALUE) __ATOMIC(name, uint, operation ".u32", "r", __VALUE)

#define __DEFINE_atomic_add __WORDS(atomic_add, "add.u", __VALUE)
#define __DEFINE_atomic_sub __WORDS(atomic_sub, "add.u", __NEGATED)
#define __DEFINE_atomic_inc __WORDS(atomic_inc, "add.u", __UP)
#define __DEFINE_atomic_dec __WORDS(atomic_dec, "add.u", __DOWN)
#define __DEFINE_atomic_xchg \
    __WORDS(atomic_xchg, "exch.b", __VALUE) __ATOMIC(atomic_xchg, float, "exch.b32", "f", __VALUE)
#define __DEFINE_atomic_cmpxchg __WORDS(atomic_cmpxchg, "cas.b", __COMPARED)
#define __DEFINE_atomic_min __EXTREME(atomic_min, "min")
#define __DEFINE_atomic_max __EXTREME(atomic_max, "max")
#define __DEFINE_atomic_and __WORDS(atomic_and, "and.b", __VALUE)
#define __DEFINE_atomic_or __WORDS(atomic_or, "or.b", __VALUE)
#define __DEFINE_atomic_xor __WORDS(atomic_xor, "xor.b", __VALUE)
#define __DEFINE_atom_add __WORDS_AND_LONGS(atom_add, "add.u", __VALUE)
#define __DEFINE_atom_sub __WORDS_AND_LONGS(atom_sub, "add.u", __NEGATED)
#define __DEFINE_atom_inc __WORDS_AND_LONGS(atom_inc, "add.u", __UP)
#define __DEFINE_atom_dec __WORDS_AND_LONGS(atom_dec, "add.u", __DOWN)
#define __DEFINE_atom_xchg __WORDS_AND_LONGS(atom_xchg, "exch.b", __VALUE)
#define __DEFINE_atom_cmpxchg __WORDS_AND_LONGS(atom_cmpxchg, "cas.b", __COMPARED)
#define __DEFINE_atom_min __EXTREME(atom_min, "min")
#define __DEFINE_atom_max __EXTREME(atom_max, "max")
#define __DEFINE_atom_and __WORDS(atom_and, "and.b", __VALUE)
#define __DEFINE_atom_or __WORDS(atom_or, "or.b", __VALUE)
#define __DEFINE_atom_xor __WORDS(atom_xor, "xor.b", __VALUE)

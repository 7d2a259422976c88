// A number's bits, quick division, and sums of two numbers that stand for one of twice the precision.

typedef struct { __m_real high, low; } __m_pair;
// An angle is `quarters` times pi/2, and `rest`.
typedef struct { __m_pair rest; int quarters; } __m_angle;

#if __M_IS_DOUBLE
__M_SMALL __m_u64 __m_bits(double x) { union { double real; __m_u64 bits; } both = {x}; return both.bits; }
__M_SMALL double __m_from_bits(__m_u64 x) { union { __m_u64 bits; double real; } both = {x}; return both.real; }
__M_SMALL int __m_top(double x) { return (int)(__m_bits(x) >> 32); }
__M_SMALL double __m_with_top(double x, unsigned top) {
    return __m_from_bits((__m_u64)top << 32 | (unsigned)__m_bits(x));
}
#else
__M_SMALL unsigned __m_bits(float x) { union { float real; unsigned bits; } both = {x}; return both.bits; }
__M_SMALL float __m_from_bits(unsigned x) { union { unsigned bits; float real; } both = {x}; return both.real; }
__M_SMALL int __m_top(float x) { return (int)__m_bits(x); }
__M_SMALL float __m_with_top(float x, unsigned top) { (void)x; return __m_from_bits(top); }
#endif

// Adding this rounds a small number to an integer, which is then in the sum's lowest bits.
#define __M_ROUNDER __M_PICK(0x1.8p23f, 0x1.8p52f)
__M_SMALL int __m_rounded(__m_real sum) { return (int)((unsigned)__m_bits(sum) - __M_PICK(0x4b400000u, 0u)); }

// 2^n, where that is a normal number.
#define __m_power_of_two(n) __m_with_top((__m_real)0, ((unsigned)(n) + __M_BIAS) << __M_SHIFT)
// x 2^n, for x near 1, with one rounding even where the result is denormal.
__M_SMALL __m_real __m_scale(__m_real x, int n) {
    return x * __m_power_of_two(n >> 1) * __m_power_of_two(n - (n >> 1));
}

// The first two are the card's estimates, with at least 20 good bits.
#if defined(__CUDA_ARCH__) || defined(__OPENCL_C_VERSION__)
__M_SMALL __m_real __m_rough_reciprocal(__m_real x) {
    // The compiler can't fold an estimate.
    return __builtin_constant_p(x) ? 1 / x : __M_PICK(__nvvm_div_approx_ftz_f(1, x), __nvvm_rcp_approx_ftz_d(x));
}
__M_SMALL __m_real __m_rough_rsqrt(__m_real x) { return __M_PICK(__nvvm_rsqrt_approx_f, __nvvm_rsqrt_approx_d)(x); }
__M_SMALL __m_real __m_sqrt(__m_real x) { return __M_PICK(__nvvm_sqrt_rn_f, __nvvm_sqrt_rn_d)(x); }
#else
__M_SMALL __m_real __m_rough_reciprocal(__m_real x) { return 1 / x; }
__M_SMALL __m_real __m_rough_rsqrt(__m_real x) { return (__m_real)(1 / __builtin_sqrt(x)); }
__M_SMALL __m_real __m_sqrt(__m_real x) { return __M_PICK(__builtin_sqrtf, __builtin_sqrt)(x); }
#endif

// 1/x, for a finite x that is far from zero.
__M_SMALL __m_real __m_reciprocal(__m_real x) {
    __m_real y = __m_rough_reciprocal(x), error = __m_fma(-x, y, 1);
    return __m_fma(y, __M_PICK(error, __m_fma(error, error, error)), y);
}

// One step from the estimate y of 1/sqrt(x), given 1 - x y^2.
__M_SMALL __m_real __m_better_rsqrt(__m_real y, __m_real error) {
    return __m_fma(y * error, __M_PICK(0.5f, __m_fma(error, 0.375f, 0.5f)), y);
}

__M_SMALL __m_real __m_rsqrt(__m_real x) {
    __m_real y = __m_rough_rsqrt(x), better = __m_better_rsqrt(y, __m_fma(-(x * y), y, 1));
    return __M_IS_DOUBLE && better == better ? better : y;
}

// A product that the compiler can't fuse into a later sum.
__M_SMALL __m_real __m_times(__m_real a, __m_real b) { return __m_fma(a, b, 0); }

__M_SMALL __m_pair __m_pair_of(__m_real high, __m_real low) {
    __m_pair pair = {high, low};
    return pair;
}
__M_SMALL __m_pair __m_negated(__m_pair a) { return __m_pair_of(-a.high, -a.low); }

// Exact sums (Dekker's and Knuth's) and products.
__M_SMALL __m_pair __m_ordered_sum(__m_real larger, __m_real smaller) {
    __m_real sum = larger + smaller;
    return __m_pair_of(sum, smaller - (sum - larger));
}
__M_SMALL __m_pair __m_sum(__m_real a, __m_real b) {
    __m_real sum = a + b, from_b = sum - a;
    return __m_pair_of(sum, (a - (sum - from_b)) + (b - from_b));
}
__M_SMALL __m_pair __m_product(__m_real a, __m_real b) {
    __m_real product = __m_times(a, b);
    return __m_pair_of(product, __m_fma(a, b, -product));
}

__M_SMALL __m_pair __m_pair_sum(__m_pair a, __m_pair b) {
    __m_pair sum = __m_sum(a.high, b.high);
    return __m_pair_of(sum.high, sum.low + (a.low + b.low));
}
__M_SMALL __m_pair __m_pair_plus(__m_pair a, __m_real b) {
    __m_pair sum = __m_sum(a.high, b);
    return __m_pair_of(sum.high, sum.low + a.low);
}
__M_SMALL __m_pair __m_pair_times(__m_pair a, __m_real b) {
    __m_pair product = __m_product(a.high, b);
    return __m_pair_of(product.high, __m_fma(a.low, b, product.low));
}
__M_SMALL __m_pair __m_pair_product(__m_pair a, __m_pair b) {
    __m_pair product = __m_pair_times(a, b.high);
    return __m_pair_of(product.high, __m_fma(a.high, b.low, product.low));
}
__M_SMALL __m_pair __m_pair_quotient(__m_pair a, __m_pair b) {
    __m_real inverse = __M_PICK(__m_rough_reciprocal, __m_reciprocal)(b.high), high = __m_times(a.high, inverse);
    return __m_pair_of(high, __m_times(__m_fma(-high, b.low, __m_fma(-high, b.high, a.high) + a.low), inverse));
}
__M_SMALL __m_real __m_value(__m_pair a) { return a.high + a.low; }
// The product of two pairs, rounded once.
__M_SMALL __m_real __m_rounded_product(__m_pair a, __m_real high, __m_real low) {
    return __m_fma(a.high, high, __m_fma(a.low, high, a.high * low));
}

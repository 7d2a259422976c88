// Logarithms, and powers.

// Splits a positive x into 2^`twos` and a number of at least that whose highest bits are `least`.
__M_SMALL __m_real __m_split_log(__m_real x, unsigned least, __m_real *twos) {
    int is_denormal = x < __M_LEAST_NORMAL;
    x = is_denormal ? x * 0x1p64f : x;
    unsigned top = (unsigned)__m_top(x), exponent = (top - least) & ~0u << __M_SHIFT;
    *twos = (__m_real)((int)exponent >> __M_SHIFT) - (is_denormal ? 64.0f : 0.0f);
    return __m_with_top(x, top - exponent);
}

// The logarithm of x, which is `ordinary` if x is positive and finite.
__M_SMALL __m_real __m_log_or_limit(__m_real x, __m_real ordinary) {
    return x > 0 ? (x < __M_INFINITY ? ordinary : x) : x == 0 ? -__M_INFINITY : __M_NAN;
}

// ln(x / 2^`twos`), as 2 atanh((x - 1) / (x + 1)). A power multiplies its error by up to 745, and so `is_fine` keeps
// more bits of the second term.
__M_SMALL __m_pair __m_reduced_log(__m_real x, __m_real *twos, int is_fine) {
    x = __m_split_log(x, __M_PICK(0x3f3504f3u, 0x3fe6a09eu), twos);
    __m_real f = x - 1, inverse = __M_PICK(__m_rough_reciprocal, __m_reciprocal)(x + 1), s = __m_times(f, inverse);
    __m_real s_low = __m_times(__m_fma(-s, f, __m_fma(s, -2, f)), inverse);
    __m_pair square = __m_product(s, s);
    __m_real z = square.high, low = 2 * __m_fma(s_low, z, s_low);
    if (!is_fine) return __m_ordered_sum(2 * s, __m_fma(s * z, __m_fma(z, __m_log_fit(z), __M_TWO_THIRDS), low));
    __m_pair series = __m_ordered_sum(__M_TWO_THIRDS, __m_fma(z, __m_log_fit(z), __M_TWO_THIRDS_LOW));
    __m_pair rest = __m_pair_product(__m_pair_times(square, s), series), sum = __m_ordered_sum(2 * s, rest.high);
    return __m_pair_of(sum.high, sum.low + (rest.low + low));
}

// For a positive, finite x.
__M_SMALL __m_pair __m_pair_log(__m_real x, int is_fine) {
    __m_real twos;
    __m_pair rest = __m_reduced_log(x, &twos, is_fine), whole = __m_pair_times(__m_pair_of(__M_LN2, __M_LN2_LOW), twos);
    __m_pair sum = __m_ordered_sum(whole.high, rest.high);
    return __m_pair_of(sum.high, sum.low + (whole.low + rest.low));
}

__M_LARGE __m_real __m_log(__m_real x) {
#if __M_IS_DOUBLE
    return __m_log_or_limit(x, __m_value(__m_pair_log(x, 0)));
#else
    // In this precision a longer polynomial costs less than a division.
    float twos, f = __m_split_log(x, 0x3f2aaaabu, &twos) - 1;
    return __m_log_or_limit(x, __m_fma(twos, __M_LN2, __m_fma(f * __m_log1p_fit(f), f, f)));
#endif
}

__M_LARGE __m_real __m_log2(__m_real x) {
    __m_real twos, rest = __m_rounded_product(__m_reduced_log(x, &twos, 0), __M_LOG2E, __M_LOG2E_LOW);
    return __m_log_or_limit(x, twos + rest);
}

__M_LARGE __m_real __m_log10(__m_real x) {
    return __m_log_or_limit(x, __m_rounded_product(__m_pair_log(x, 0), __M_LOG10E, __M_LOG10E_LOW));
}

// ln(x) + `extra`, for a positive, finite x.
__M_SMALL __m_real __m_log_of_pair(__m_pair x, __m_real extra) {
    x = __m_ordered_sum(x.high, x.low);
    __m_pair result = __m_pair_log(x.high, 0);
    __m_real ratio = __m_times(x.low, __m_reciprocal(x.high));
    return result.high + (result.low + __m_fma(ratio, ratio * -0.5f, ratio + extra));
}

__M_LARGE __m_real __m_log1p(__m_real x) {
    __m_pair sum = __m_sum((__m_real)1, x);
    return sum.high == 1 ? x : __m_log_or_limit(sum.high, __m_log_of_pair(sum, (__m_real)-0.0f));
}

// x^y, as e^(y ln x), for an x that is not negative.
__M_SMALL __m_real __m_positive_pow(__m_real x, __m_pair y) {
    __m_pair logarithm = __m_pair_log(x, __M_IS_DOUBLE);
    logarithm.high = __m_log_or_limit(x, logarithm.high);
    return __m_pair_exp(__m_pair_product(logarithm, y));
}

__M_LARGE __m_real __m_general_pow(__m_real x, __m_real y) {
    __m_real size = __m_abs(x), result = __m_positive_pow(size, __m_pair_of(y, (__m_real)0));
    result = y == 0 || (size == 1 && (x > 0 || y == y)) ? 1 : result;
    int is_whole = __m_trunc(y) == y, is_odd = is_whole & (__m_trunc(y * 0.5f) != y * 0.5f);
    return is_odd ? __m_with_sign(result, x) : !is_whole & (x < 0) & (size < __M_INFINITY) ? __M_NAN : result;
}

__M_SMALL __m_real __m_pow(__m_real x, __m_real y) {
    return __builtin_constant_p(y) && y == 2 ? x * x : __m_general_pow(x, y);
}

// An integer may have more bits than a float.
#define __M_PAIR_OF_INT(n) __m_sum((__m_real)((n) & ~0xff), (__m_real)((n) & 0xff))

__M_LARGE __m_real __m_general_pown(__m_real x, int n) {
    __m_real result = n == 0 ? 1 : __m_positive_pow(__m_abs(x), __M_PAIR_OF_INT(n));
    return n & 1 ? __m_with_sign(result, x) : result;
}

__M_SMALL __m_real __m_pown(__m_real x, int n) {
    if (!__builtin_constant_p(n) || n < 1 || n > 4) return __m_general_pown(x, n);
    return n == 1 ? x : n == 2 ? x * x : n == 3 ? x * x * x : (x * x) * (x * x);
}

__M_LARGE __m_real __m_powr(__m_real x, __m_real y) {
    return x < 0 ? __M_NAN : __m_positive_pow(__m_abs(x), __m_pair_of(y, (__m_real)0));
}

__M_LARGE __m_real __m_rootn(__m_real x, int n) {
    __m_pair inverse = __m_pair_quotient(__m_pair_of((__m_real)1, (__m_real)0), __M_PAIR_OF_INT(n));
    __m_real result = __m_positive_pow(__m_abs(x), inverse);
    return n & 1 ? __m_with_sign(result, x) : n == 0 || x < 0 ? __M_NAN : result;
}

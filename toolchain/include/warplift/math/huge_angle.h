// Payne and Hanek's exact reduction of an angle, which multiplies it by only those bits of 2/pi that matter.

__M_SMALL __m_u64 __m_high_product(__m_u64 a, __m_u64 b) {
    __m_u64 lowest = (a & 0xffffffff) * (b & 0xffffffff), middle = (a >> 32) * (b & 0xffffffff) + (lowest >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & 0xffffffff) * (b >> 32) + (middle & 0xffffffff)) >> 32);
}

// The highest word of two that are shifted left.
__M_SMALL __m_u64 __m_funnel(__m_u64 high, __m_u64 low, int shift) { return high << shift | low >> 1 >> (63 - shift); }

// For an x of at least 1 in size.
__M_RARE __attribute__((const)) __m_angle __m_huge_angle(double x) {
    __m_angle angle = {{__M_NAN, 0}, 0};
    if (!__m_is_finite(x)) return angle;
    __m_u64 significand = (__m_bits(x) & 0xfffffffffffff) | 0x10000000000000;
    // Earlier bits make whole turns.
    int first = (__m_top(x) >> 20 & 0x7ff) - 1075 + 62, word = first >> 6;
    __m_u64 a = __m_funnel(__m_two_over_pi[word], __m_two_over_pi[word + 1], first & 63);
    __m_u64 b = __m_funnel(__m_two_over_pi[word + 1], __m_two_over_pi[word + 2], first & 63);
    __m_u64 c = __m_funnel(__m_two_over_pi[word + 2], __m_two_over_pi[word + 3], first & 63);
    // The fraction of a turn, to 128 bits.
    __m_u64 low = significand * b + __m_high_product(significand, c);
    __m_u64 high = significand * a + __m_high_product(significand, b) + (low < significand * b);
    angle.quarters = (int)((high + 0x2000000000000000) >> 62);
    high = __m_funnel(high, low, 2), low <<= 2;
    int is_negative = (int)(high >> 63);
    if (is_negative) high = ~high, low = ~low;
    // Three pieces, each of which a double holds exactly.
    double second = (double)(__m_funnel(high, low, 53) >> 11) * 0x1p-106f;
    __m_pair part = __m_ordered_sum((double)(high >> 11) * 0x1p-53f, second);
    part = __m_ordered_sum(part.high, __m_fma((double)(low & 0x3fffff), __M_DOUBLE(0x1p-128), part.low));
    angle.rest = __m_pair_product(part, __m_pair_of(__M_PI / 2, __M_PI_LOW / 2));
    angle.rest = __m_ordered_sum(angle.rest.high, angle.rest.low);
    if (is_negative != (x < 0)) angle.rest = __m_negated(angle.rest);
    if (x < 0) angle.quarters = -angle.quarters;
    return angle;
}

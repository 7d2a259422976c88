// Square and cube roots, and lengths.

// For an x that is finite and not negative.
__M_SMALL __m_pair __m_pair_sqrt(__m_pair x) {
    __m_real inverse = __m_rsqrt(__m_fmax(x.high, __M_LEAST_NORMAL)), root = __m_times(x.high, inverse);
    return __m_pair_of(root, __m_times(__m_fma(-root, root, x.high) + x.low, inverse * 0.5f));
}

// |x| as a number from 1 to 8, times 8^`eights`.
__M_SMALL __m_real __m_split_cube(__m_real x, int *eights) {
    unsigned exponent = (unsigned)(__m_exponent(x) - 1 + 1200), thirds = exponent * 21846 >> 16;
    *eights = (int)thirds - 400;
    return __m_abs(__m_significand(x)) * __m_power_of_two(exponent - 3 * thirds + 1);
}

__M_SMALL __m_real __m_better_rcbrt(__m_real x, __m_real y) {
    __m_pair square = __m_product(y, y), cube = __m_pair_times(square, y);
    __m_real error = __m_fma(-x, cube.low, __m_fma(-x, cube.high, 1));
    return __m_fma(y * error, __m_fma(error, 2 / 9.0f, __M_TWO_THIRDS / 2), y);
}

// For x from 1 to 8.
__M_SMALL __m_real __m_reduced_rcbrt(__m_real x) {
    __m_real y = __m_better_rcbrt(x, __m_rcbrt_fit(x));
    return __M_IS_DOUBLE ? __m_better_rcbrt(x, y) : y;
}

__M_LARGE __m_real __m_cbrt(__m_real x) {
    int eights;
    __m_real reduced = __m_split_cube(x, &eights), inverse = __m_reduced_rcbrt(reduced);
    __m_real slope = inverse * inverse, root = reduced * slope;
    __m_pair square = __m_product(root, root);
    __m_real missing = __m_fma(-root, square.low, __m_fma(-root, square.high, reduced));
    root = __m_fma(missing, slope * (__M_TWO_THIRDS / 2), root) * __m_power_of_two(eights);
    return x != 0 && __m_is_finite(x) ? __m_with_sign(root, x) : x;
}

__M_LARGE __m_real __m_rcbrt(__m_real x) {
    int eights;
    __m_real inverse = __m_reduced_rcbrt(__m_split_cube(x, &eights));
    inverse *= __m_power_of_two(-eights);
    return __m_with_sign(x == 0 ? __M_INFINITY : __m_abs(x) == __M_INFINITY ? 0 : inverse, x);
}

// A length is found from sides that are scaled by a power of two, so that their squares stay in range.

__M_SMALL int __m_side_exponent(__m_real longest) {
    int exponent = (__m_top(longest) >> __M_SHIFT) - __M_BIAS;
    return exponent < 1 - __M_BIAS ? 1 - __M_BIAS : exponent > __M_BIAS - 1 ? __M_BIAS - 1 : exponent;
}
__M_SMALL __m_pair __m_side_squared(__m_real side, __m_real longest) {
    side *= __m_power_of_two(-__m_side_exponent(longest));
    return __m_product(side, side);
}
__M_SMALL __m_real __m_length(__m_pair squares, __m_real longest) {
    __m_real length = __m_value(__m_pair_sqrt(squares)) * __m_power_of_two(__m_side_exponent(longest));
    return longest == __M_INFINITY ? longest : length;
}
__M_SMALL __m_real __m_inverse_length(__m_pair squares, __m_real longest) {
    __m_real y = __m_rough_rsqrt(squares.high);
    __m_pair root = __m_pair_times(squares, y);
    y = __m_better_rsqrt(y, __m_fma(-root.low, y, __m_fma(-root.high, y, 1)));
    y *= __m_power_of_two(-__m_side_exponent(longest));
    return longest == __M_INFINITY ? 0 : squares.high == 0 ? __M_INFINITY : y;
}

#define __M_LONGER(a, b) __m_fmax(__m_abs(a), __m_abs(b))
#define __M_TWO_SQUARES(a, b) __m_pair_sum(__m_side_squared(a, longest), __m_side_squared(b, longest))
#define __M_LENGTHS(finish, of_two, of_three, of_four)                                              \
    __M_LARGE __m_real of_two(__m_real a, __m_real b) {                                             \
        __m_real longest = __M_LONGER(a, b);                                                        \
        return finish(__M_TWO_SQUARES(a, b), longest);                                              \
    }                                                                                               \
    __M_LARGE __m_real of_three(__m_real a, __m_real b, __m_real c) {                               \
        __m_real longest = __M_LONGER(__M_LONGER(a, b), c);                                         \
        return finish(__m_pair_sum(__M_TWO_SQUARES(a, b), __m_side_squared(c, longest)), longest);  \
    }                                                                                               \
    __M_LARGE __m_real of_four(__m_real a, __m_real b, __m_real c, __m_real d) {                    \
        __m_real longest = __m_fmax(__M_LONGER(a, b), __M_LONGER(c, d));                            \
        return finish(__m_pair_sum(__M_TWO_SQUARES(a, b), __M_TWO_SQUARES(c, d)), longest);         \
    }
__M_LENGTHS(__m_length, __m_hypot, __m_norm3d, __m_norm4d)
__M_LENGTHS(__m_inverse_length, __m_rhypot, __m_rnorm3d, __m_rnorm4d)

__M_LARGE __m_pair __m_all_squared(int count, const __m_real *sides, __m_real *longest) {
    __m_pair squares = {0, 0};
    *longest = 0;
    for (int index = 0; index < count; index++) *longest = __M_LONGER(*longest, sides[index]);
    for (int index = 0; index < count; index++) {
        squares = __m_pair_sum(squares, __m_side_squared(sides[index], *longest));
    }
    return squares;
}
__M_LARGE __m_real __m_norm(int count, const __m_real *sides) {
    __m_real longest;
    __m_pair squares = __m_all_squared(count, sides, &longest);
    return __m_length(squares, longest);
}
__M_LARGE __m_real __m_rnorm(int count, const __m_real *sides) {
    __m_real longest;
    __m_pair squares = __m_all_squared(count, sides, &longest);
    return __m_inverse_length(squares, longest);
}

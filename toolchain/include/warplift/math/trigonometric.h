// Sines, cosines and tangents, of an angle that is first reduced to within pi/4 of a multiple of pi/2.

// Cody and Waite's reduction, where three parts of pi/2 are enough.
__M_SMALL __m_angle __m_radians(__m_real x) {
    __m_real sum = __m_fma(x, 2 * __M_INVERSE_PI, __M_ROUNDER), n = sum - __M_ROUNDER;
    __m_real exact = __m_fma(n, -__M_QUARTER_TURN_1, x);
#if __M_IS_DOUBLE
    __m_pair second = __m_product(n, -__M_QUARTER_TURN_2), rest = __m_ordered_sum(exact, second.high);
    __m_angle angle = {{rest.high, __m_fma(n, -__M_QUARTER_TURN_3, rest.low + second.low)}, __m_rounded(sum)};
    return __builtin_expect(__m_abs(x) > 0x1p30f, 0) ? __m_huge_angle(x) : angle;
#else
    __m_angle angle = {{__m_fma(n, -__M_QUARTER_TURN_3, __m_fma(n, -__M_QUARTER_TURN_2, exact)), 0}, __m_rounded(sum)};
    if (__builtin_expect(__m_abs(x) > 0x1p16f, 0)) {
        __m_double_angle huge = __m_huge_angle(x);
        angle.rest.high = (float)huge.rest.high, angle.quarters = huge.quarters;
    }
    return angle;
#endif
}

__M_SMALL __m_angle __m_half_turns(__m_real x) {
    x = __m_fma(__m_rint(x * 0.5f), -2, x);
    __m_real sum = __m_fma(x, 2, __M_ROUNDER), rest = __m_fma(sum - __M_ROUNDER, -0.5f, x);
    __m_angle angle = {__m_pair_times(__m_pair_of(__M_PI, __M_PI_LOW), rest), __m_rounded(sum)};
    angle.rest.high = __M_PICK(__m_value(angle.rest), angle.rest.high);
    return angle;
}

// Each is a leading term, and a correction. A float's bounds allow it to ignore the angle's low part.
__M_SMALL __m_pair __m_reduced_sin(__m_pair r) {
    __m_real z = r.high * r.high, cube = __m_times(r.high, z);
    return __m_pair_of(r.high, __m_fma(cube, __m_sin_fit(z), __M_PICK(-0.0f, __m_fma(z * -0.5f, r.low, r.low))));
}
__M_SMALL __m_pair __m_reduced_cos(__m_pair r) {
    __m_real z = r.high * r.high;
    return __m_pair_of((__m_real)1, __m_fma(z, __m_cos_fit(z), __M_PICK(-0.0f, -r.high * r.low)));
}

// The sine of an angle and so many more quarter turns.
__M_SMALL __m_real __m_turned_sin(__m_angle angle, int quarters) {
    __m_real sine = __m_value(__m_reduced_sin(angle.rest)), cosine = __m_value(__m_reduced_cos(angle.rest));
    unsigned turned = (unsigned)angle.quarters + (unsigned)quarters;
    __m_real result = turned & 1 ? cosine : sine;
    return __m_with_top(result, (unsigned)__m_top(result) ^ (turned << 30 & 0x80000000));
}

__M_SMALL __m_real __m_sin_of(__m_angle angle, __m_real x) {
    __m_real sine = __m_turned_sin(angle, 0);
    return __M_IS_DOUBLE && x == 0 ? x : sine;
}

__M_LARGE __m_real __m_sin(__m_real x) { return __m_sin_of(__m_radians(x), x); }
__M_LARGE __m_real __m_cos(__m_real x) { return __m_turned_sin(__m_radians(x), 1); }
__M_SMALL void __m_sincos(__m_real x, __m_real *sine, __m_real *cosine) {
    __m_angle angle = __m_radians(x);
    *sine = __m_sin_of(angle, x), *cosine = __m_turned_sin(angle, 1);
}

__M_LARGE __m_real __m_tan(__m_real x) {
    __m_angle angle = __m_radians(x);
    __m_pair sine = __m_reduced_sin(angle.rest), cosine = __m_reduced_cos(angle.rest);
    sine = __m_ordered_sum(sine.high, sine.low), cosine = __m_ordered_sum(cosine.high, cosine.low);
    int is_odd = angle.quarters & 1;
    __m_real result = __m_value(__m_pair_quotient(is_odd ? __m_negated(cosine) : sine, is_odd ? sine : cosine));
    return x == 0 ? x : result;
}

__M_LARGE __m_real __m_sinpi(__m_real x) {
    __m_real sine = __m_turned_sin(__m_half_turns(x), 0);
    return sine == 0 ? __m_with_sign(0, x) : sine;
}
// The sum makes every zero positive.
__M_LARGE __m_real __m_cospi(__m_real x) { return __m_turned_sin(__m_half_turns(x), 1) + 0; }
__M_SMALL void __m_sincospi(__m_real x, __m_real *sine, __m_real *cosine) {
    *sine = __m_sinpi(x), *cosine = __m_cospi(x);
}
__M_LARGE __m_real __m_tanpi(__m_real x) { return __m_sinpi(x) / __m_cospi(x); }

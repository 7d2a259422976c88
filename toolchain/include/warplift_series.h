// Elementary functions from their series, for when libdevice is missing. Rounded to float, each is within one ulp.
#pragma once

namespace __series {
#define __SERIES static __device__ __attribute__((nodebug))

constexpr double ln2_high = 0x1.62e42fefa39efp-1, ln2_low = 0x1.abc9e3b39803fp-56, ln10 = 0x1.26bb1bbb55516p+1;
constexpr double half_pi = 0x1.921fb54442d18p+0, half_pi_low = 0x1.1a62633145c07p-54;
constexpr double half_pi_lowest = -0x1.f1976b7ed8fbcp-110;
constexpr double infinity = __builtin_inf(), not_a_number = __builtin_nan("");

// 2^n, for a normal result.
__SERIES double power_of_two(int n) { return __hiloint2double((1023 + n) << 20, 0); }

// e^x - 1, for |x| < 0.35.
__SERIES double expm1_near_zero(double x) {
    double sum = 0;
    for (int n = 14; n > 1; n--) sum = x * (1.0 / n) * (1 + sum);
    return ::fma(x, sum, x);
}

// 2^whole * e^x.
__SERIES double scaled_exp(double whole, double x) {
    if (::fabs(whole) > 1100) return whole < 0 ? 0 : infinity;
    int n = whole;
    return (1 + expm1_near_zero(x)) * power_of_two(n / 2) * power_of_two(n - n / 2);
}

__SERIES double exp(double x) {
    double whole = ::rint(x / ln2_high);
    return scaled_exp(whole, ::fma(whole, -ln2_low, ::fma(whole, -ln2_high, x)));
}
__SERIES double exp2(double x) { return scaled_exp(::rint(x), (x - ::rint(x)) * ln2_high); }
__SERIES double expm1(double x) { return ::fabs(x) < 0.35 ? expm1_near_zero(x) : exp(x) - 1; }

// 1 + z/3 + z^2/5 + …, for |z| < 0.04: both atanh and atan are this times their argument.
__SERIES double odd_series(double z) {
    double sum = 0;
    for (int n = 25; n > 0; n -= 2) sum = ::fma(sum, z, 1.0 / n);
    return sum;
}

// ln(x / 2^whole), which is at most 0.35 in size where it is finite.
__SERIES double split_log(double x, double &whole) {
    whole = 0;
    if (!(x > 0 && x < infinity)) return x == 0 ? -infinity : x < 0 ? not_a_number : x;
    if (x < 0x1p-1000) x *= 0x1p100, whole = -100;
    int exponent = (__double2hiint(x) - 0x3fe6a09e) >> 20;
    double fraction = __hiloint2double(__double2hiint(x) - exponent * (1 << 20), __double2loint(x));
    double ratio = (fraction - 1) / (fraction + 1);
    whole += exponent;
    return 2 * ratio * odd_series(ratio * ratio);
}

__SERIES double log(double x) {
    double whole, rest = split_log(x, whole);
    return ::fma(whole, ln2_high, ::fma(whole, ln2_low, rest));
}
__SERIES double log2(double x) {
    double whole, rest = split_log(x, whole);
    return whole + rest / ln2_high;
}
__SERIES double log10(double x) { return log(x) / ln10; }
__SERIES double log1p(double x) {
    double rounded = 1 + x;
    return rounded == 1 || x == infinity ? x : log(rounded) * (x / (rounded - 1));
}

__SERIES double pow(double x, double y) {
    if (y == 0 || x == 1 || (x == -1 && ::isinf(y))) return 1;
    bool is_whole = ::trunc(y) == y, is_odd = is_whole && ::trunc(y / 2) != y / 2;
    if (x < 0 && x > -infinity && !is_whole) return not_a_number;
    double size = ::fabs(x), result = 1;
    if (is_whole && y > 0 && y <= 64) {
        // By squaring, which keeps small powers of integers exact.
        for (int n = y; n; n >>= 1, size *= size) result *= n & 1 ? size : 1;
    } else {
        result = exp2(y * log2(size));
    }
    return is_odd ? ::copysign(result, x) : result;
}
__SERIES double exp10(double x) { return pow(10, x); }
__SERIES double cbrt(double x) {
    if (x == 0 || !::isfinite(x)) return x;
    double guess = ::copysign(exp2(log2(::fabs(x)) / 3), x);
    return guess - (guess - x / guess / guess) / 3;
}

// sin(x + quarters * pi / 2). Past 2^50 the reduction has no accurate digits, and the result is NaN.
__SERIES double turned_sin(double x, int quarters) {
    if (!(::fabs(x) < 0x1p50)) return not_a_number;
    double turns = ::rint(x / half_pi);
    if (turns != 0) x = ::fma(turns, -half_pi_lowest, ::fma(turns, -half_pi_low, ::fma(turns, -half_pi, x)));
    quarters += int((long long)turns & 3);
    double sine = 1, cosine = 1;
    for (int n = 18; n > 0; n -= 2) {
        sine = 1 - sine * x * x * (1.0 / (n * (n + 1)));
        cosine = 1 - cosine * x * x * (1.0 / (n * (n - 1)));
    }
    double result = quarters & 1 ? cosine : x * sine;
    return quarters & 2 ? -result : result;
}
__SERIES double sin(double x) { return turned_sin(x, 0); }
__SERIES double cos(double x) { return turned_sin(x, 1); }
__SERIES double tan(double x) { return sin(x) / cos(x); }

__SERIES double atan(double x) {
    double size = ::fabs(x), t = size > 1 ? 1 / size : size;
    if (size < 0x1p-30) return x;
    // Two halvings of the angle bring it within the series' reach.
    for (int n = 0; n < 2; n++) t /= 1 + ::sqrt(1 + t * t);
    double angle = 4 * t * odd_series(-t * t);
    return ::copysign(size > 1 ? half_pi - angle + half_pi_low : angle, x);
}
__SERIES double atan2(double y, double x) {
    if (::isnan(x) || ::isnan(y)) return x + y;
    double angle = y == 0 ? 0 : atan(::fabs(y) == ::fabs(x) ? 1 : ::fabs(y / x));
    return ::copysign(::signbit(x) ? 2 * half_pi - angle : angle, y);
}
__SERIES double asin(double x) { return atan2(x, ::sqrt((1 - x) * (1 + x))); }
__SERIES double acos(double x) { return atan2(::sqrt((1 - x) * (1 + x)), x); }

__SERIES double cosh(double x) {
    double root = exp(::fabs(x) / 2);
    return root / 2 * root + 0.5 / root / root;
}
__SERIES double tanh(double x) {
    double grown = expm1(2 * ::fabs(x));
    return ::copysign(::fabs(x) > 20 ? 1 : grown / (grown + 2), x);
}
__SERIES double sinh(double x) { return tanh(x) * cosh(x); }

__SERIES double erf(double x) {
    if (!(::fabs(x) < 6)) return ::isnan(x) ? x : ::copysign(1.0, x);
    double term = x, sum = x;
    for (int n = 3; ::fabs(term) > ::fabs(sum) * 0x1p-56; n += 2) sum += term *= 2 * x * x / n;
    return 0x1.20dd750429b6dp+0 * exp(-x * x) * sum;
}

__SERIES double hypot(double x, double y) {
    if (::isinf(x) || ::isinf(y)) return infinity;
    double larger = ::fmax(::fabs(x), ::fabs(y)), scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    x *= scale, y *= scale;
    return ::sqrt(x * x + y * y) / scale;
}

// Long division in binary, in which every step is exact.
__SERIES double fmod(double x, double y) {
    if (!::isfinite(x) || ::isnan(y) || y == 0) return not_a_number;
    double rest = ::fabs(x), step = ::fabs(y);
    if (rest < step) return x;
    while (2 * step <= rest) step *= 2;
    for (;; step /= 2) {
        if (rest >= step) rest -= step;
        if (step == ::fabs(y)) return ::copysign(rest, x);
    }
}
}

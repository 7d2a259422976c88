/* Measures the device maths library against the C library's quadruple precision, and prints a table of the worst
   errors. It fails if one is past its bound. Usage: maths SAMPLES [TEXT], which tries the functions that contain TEXT. */
#define _GNU_SOURCE
#include "host.h"
#include <limits.h>
#include <math.h>
#include <stdint.h>

static int failures;

typedef _Float128 Quad;
#define PI M_PIf128

static Quad turned_sin(Quad x, int is_cos) {
    Quad rest = remainderf128(x, 2), size = fabsf128(rest);
    if (is_cos) return sinf128(PI * (0.5 - size));
    return size == 0 || size == 1 ? copysignf128(0, x) : copysignf128(sinf128(PI * fminf128(size, 1 - size)), rest);
}

static Quad scaled_erfc(Quad x) {
    if (!(x > 100)) return expf128(x * x) * erfcf128(x);
    Quad term = 1, sum = 1;
    for (int k = 1; k < 12; k++) sum += term *= -(2 * k - 1) / (2 * x * x);
    return sum / (x * sqrtf128(PI));
}

/* Newton's method on the logarithm, which is concave. */
static Quad inverse_erfc(Quad y) {
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    if (y >= 1) return y == 1 ? 0 : -inverse_erfc(2 - y);
    Quad x = sqrtf128(-logf128(y));
    for (int step = 0; step < 8; step++) x += logf128(erfcf128(x) / y) * scaled_erfc(x) * sqrtf128(PI) / 2;
    return x;
}

static Quad inverse_erf(Quad x) {
    return fabsf128(x) < 1e-10 ? x * sqrtf128(PI) / 2 : copysignf128(inverse_erfc(1 - fabsf128(x)), x);
}

static Quad modified_bessel(int order, Quad x) {
    Quad term = order ? x / 2 : 1, sum = term;
    if (fabsf128(x) > 800) return sum * INFINITY;
    for (int k = 1; fabsf128(term) > fabsf128(sum) * 1e-30; k++) sum += term *= x * x / (4 * k * (k + order));
    return isnan(x) ? x : sum;
}

static Quad length(Quad x, Quad y, Quad z, Quad w) { return hypotf128(hypotf128(x, y), hypotf128(z, w)); }
static Quad quotient_bits(Quad x, Quad y) { int bits = 0; return isnan(remquof128(x, y, &bits)) ? 0 : bits % 8; }
static Quad significand_of(Quad x) { int power; return frexpf128(x, &power); }
static Quad exponent_of(Quad x) { int power = 0; return frexpf128(x, &power), power; }
static Quad fraction_of(Quad x) { Quad whole; return modff128(x, &whole); }

/* Where the Programming Guide's bound is not in ulps. */
enum Rule { ULPS, ABSOLUTE_FROM_8, ABSOLUTE_PAST_N, NOT_NEAR_ZEROS };

/* The call, its exact value, the bounds for float and double, how they apply, and the size of typical arguments.
   An error is the distance from the correctly rounded result, as in the Guide. */
#define UNARY(name, single, twice, size) ROW(name, #name "(x)", name##f128(x), single, twice, ULPS, size)
#define BINARY(name, single, twice, size) ROW(name, #name "(x, y)", name##f128(x, y), single, twice, ULPS, size)
#define WAVE(name) ROW(name, #name "(x)", name##f128(x), 9, 7, ABSOLUTE_FROM_8, 12)
#define FUNCTIONS \
    UNARY(sqrt, 0, 0, 9) ROW(rsqrt, "rsqrt(x)", 1 / sqrtf128(x), 2, 1, ULPS, 9) \
    UNARY(cbrt, 1, 1, 9) ROW(rcbrt, "rcbrt(x)", 1 / cbrtf128(x), 1, 1, ULPS, 9) \
    BINARY(hypot, 1, 1, 9) ROW(rhypot, "rhypot(x, y)", 1 / hypotf128(x, y), 1, 1, ULPS, 9) \
    ROW(norm3d, "norm3d(x, y, z)", length(x, y, z, 0), 1, 1, ULPS, 9) \
    ROW(rnorm3d, "rnorm3d(x, y, z)", 1 / length(x, y, z, 0), 1, 1, ULPS, 9) \
    ROW(norm4d, "norm4d(x, y, z, x)", length(x, y, z, x), 1, 1, ULPS, 9) \
    ROW(rnorm4d, "rnorm4d(x, y, z, x)", 1 / length(x, y, z, x), 1, 1, ULPS, 9) \
    ROW(norm, "norm(3, in)", length(x, y, z, 0), 1, 1, ULPS, 9) \
    ROW(rnorm, "rnorm(3, in)", 1 / length(x, y, z, 0), 1, 1, ULPS, 9) \
    UNARY(exp, 1, 1, 760) UNARY(exp2, 1, 1, 1100) UNARY(exp10, 1, 1, 330) UNARY(expm1, 1, 1, 760) \
    UNARY(log, 1, 1, 4) UNARY(log2, 1, 1, 4) UNARY(log10, 1, 1, 4) UNARY(log1p, 1, 1, 4) \
    BINARY(pow, 8, 2, 700) ROW(pown, "pow(x, n)", powf128(x, n), 8, 2, ULPS, 9) \
    UNARY(sin, 2, 1, 1e5) UNARY(cos, 2, 1, 1e5) UNARY(tan, 4, 2, 1e5) \
    ROW(sincos, "(sincos(x, &y, &z), n & 1 ? y : z)", n & 1 ? sinf128(x) : cosf128(x), 2, 1, ULPS, 9) \
    ROW(sinpi, "sinpi(x)", turned_sin(x, 0), 1, 1, ULPS, 9) ROW(cospi, "cospi(x)", turned_sin(x, 1), 1, 1, ULPS, 9) \
    ROW(sincospi, "(sincospi(x, &y, &z), n & 1 ? z : y)", turned_sin(x, n & 1), 1, 1, ULPS, 9) \
    UNARY(asin, 1, 1, 1) UNARY(acos, 1, 1, 1) UNARY(atan, 2, 2, 4) BINARY(atan2, 2, 2, 9) \
    UNARY(sinh, 1, 1, 760) UNARY(cosh, 1, 1, 760) UNARY(tanh, 1, 1, 22) \
    UNARY(asinh, 1, 1, 9) UNARY(acosh, 1, 1, 9) UNARY(atanh, 1, 1, 1) \
    UNARY(erf, 2, 2, 7) UNARY(erfc, 4, 4, 28) ROW(erfcx, "erfcx(x)", scaled_erfc(x), 3, 3, ULPS, 28) \
    ROW(erfinv, "erfinv(x)", inverse_erf(x), 2, 5, ULPS, 1) ROW(erfcinv, "erfcinv(x)", inverse_erfc(x), 2, 6, ULPS, 2) \
    ROW(normcdf, "normcdf(x)", erfcf128(-x * M_SQRT1_2f128) / 2, 5, 5, ULPS, 40) \
    ROW(normcdfinv, "normcdfinv(x)", -M_SQRT2f128 * inverse_erfc(2 * x) + 0, 5, 7, ULPS, 1) \
    ROW(lgamma, "lgamma(x)", lgammaf128(x), 6, 4, NOT_NEAR_ZEROS, 30) UNARY(tgamma, 1, 2, 190) \
    WAVE(j0) WAVE(j1) WAVE(y0) WAVE(y1) \
    ROW(jn, "jn(abs(n) * 3, x)", jnf128(abs(n) * 3, x), 1, 200, ABSOLUTE_PAST_N, 200) \
    ROW(yn, "yn(abs(n), x)", ynf128(abs(n), x), 1, 200, ABSOLUTE_PAST_N, 90) \
    ROW(cyl_bessel_i0, "cyl_bessel_i0(x)", modified_bessel(0, x), 1, 6, ULPS, 720) \
    ROW(cyl_bessel_i1, "cyl_bessel_i1(x)", modified_bessel(1, x), 1, 6, ULPS, 720) \
    BINARY(fmod, 0, 0, 99) BINARY(remainder, 0, 0, 99) \
    ROW(remquo, "(remquo(x, y, &n), n % 8)", quotient_bits(x, y), 0, 0, ULPS, 99) \
    ROW(ldexp, "ldexp(x, n * n * n / 27)", ldexpf128(x, n * n * n / 27), 0, 0, ULPS, 9) \
    ROW(frexp, "frexp(x, &n)", significand_of(x), 0, 0, ULPS, 9) \
    ROW(frexp_power, "(frexp(x, &n), n)", exponent_of(x), 0, 0, ULPS, 9) \
    ROW(modf, "modf(x, &y)", fraction_of(x), 0, 0, ULPS, 9) UNARY(logb, 0, 0, 9) UNARY(round, 0, 0, 9) \
    ROW(ilogb, "ilogb(x)", x == 0 || x != x ? INT_MIN : ilogbf128(x), 0, 0, ULPS, 9) BINARY(fdim, 0, 0, 9) \
    ROW(nextafter, "nextafter(x, y)", is_double ? nextafter(x, y) : nextafterf(x, y), 0, 0, ULPS, 9)

#define ROW(name, call, exact, ...) static Quad exact_##name(Quad x, Quad y, Quad z, int n, int is_double) { return exact; }
FUNCTIONS
#undef ROW
#define ROW(name, call, exact, ...) {#name, call, exact_##name, __VA_ARGS__},
static const struct Function {
    const char *name, *call;
    Quad (*exact)(Quad, Quad, Quad, int, int);
    int float_bound, double_bound;
    enum Rule rule;
    double size;
} functions[] = {FUNCTIONS};
#define EACH_FUNCTION(f) \
    for (const struct Function *f = functions; f < functions + sizeof functions / sizeof *f; f++) if (strstr(f->name, wanted))

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9, bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
static double either_side(void) { return (int64_t)random_bits() * 0x1p-63; }

static const double SPECIALS[] = {0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, INFINITY, -INFINITY, NAN, 0x1p-149, 0x1p-1074,
                                  0x1.fffffep127, -0x1.fffffffffffffp1023, 0x1.6ac5b262ca1ffp849, 0x1.f37c8ap95};
enum { SPECIAL_COUNT = sizeof SPECIALS / sizeof *SPECIALS };

/* Typical, smaller, any bits at all, and close to the multiples of a half or of pi/2. */
static double argument(double size, int is_double) {
    union { uint64_t bits; double twice; float single; } any = {random_bits()};
    double nudge = ldexp(either_side(), -(int)(random_bits() % (is_double ? 56 : 27)));
    switch (random_bits() % 8) {
    case 0: case 1: return size * either_side();
    case 2: return ldexp(size * either_side(), -(int)(random_bits() % 12));
    case 3: return 2 * either_side();
    case 4: return nudge;
    case 5: return is_double ? any.twice : any.single;
    case 6: return rint(fmin(size, 4) * 2 * either_side()) / 2 + nudge;
    default: return rint(size * either_side() / 2) * M_PI_2 + nudge * nudge;
    }
}

/* How many numbers lie from one to the other. The two zeros are far apart. */
static double distance(double given, Quad exact, int is_double) {
    union { double value; int64_t bits; } a = {given}, b = {exact};
    union { float value; int32_t bits; } c = {given}, d = {exact};
    if (isnan(given) || isnan(exact)) return isnan(given) && isnan(exact) ? 0 : INFINITY;
    if ((a.bits ^ b.bits) < 0) return INFINITY;
    return is_double ? llabs(a.bits - b.bits) : abs(c.bits - d.bits);
}

typedef struct { double ulps, absolute; } Errors;

static void judge(const struct Function *f, const double *in, double given, int is_double, Errors *worst) {
    Quad exact = f->exact(in[0], in[1], in[2], in[3], is_double);
    double x = fabs(in[0]), order = fabs(in[3]) * (*f->name == 'j' ? 3 : 1), ulps = distance(given, exact, is_double);
    if (f->rule == NOT_NEAR_ZEROS && in[0] > -11.0001 && in[0] < -2.2637) return;
    int is_absolute = f->rule == ABSOLUTE_FROM_8 ? x >= 8 : f->rule == ABSOLUTE_PAST_N && x > order / 2 && fabsf128(exact) < 1;
    double error = ulps == 0 ? 0 : is_absolute ? fabsf128(given - exact) : ulps;
    double bound = is_absolute ? (is_double ? 5e-12 : 2.2e-6) : is_double ? f->double_bound : f->float_bound;
    double *kept = is_absolute ? &worst->absolute : &worst->ulps;
    if (!(error <= bound) && !(error <= *kept)) {
        fprintf(stderr, "%s gave %a, not %a, for the %ss %a, %a, %a and n = %g\n", f->call, given, (double)exact,
                is_double ? "double" : "float", in[0], in[1], in[2], in[3]);
        failures++;
    }
    if (!(error <= *kept)) *kept = error;
}

static Errors measure(void *module, const struct Function *f, int is_double, int count) {
    double (*in)[4] = malloc(count * sizeof *in), *out = malloc(count * sizeof *out);
    for (int i = 0; i < count; i++) {
        for (int place = 0, rest = i; place < 3; place++, rest /= SPECIAL_COUNT) {
            int is_special = i < SPECIAL_COUNT * SPECIAL_COUNT && place < 2;
            double value = is_special ? SPECIALS[rest % SPECIAL_COUNT] : argument(f->size, is_double);
            in[i][place] = isnan(value) ? NAN : is_double ? value : (float)value;
        }
        in[i][3] = rint(40 * either_side());
    }
    char name[64];
    void *kernel, *from, *to;
    sprintf(name, "%s_%s", f->name, is_double ? "double" : "float");
    OK(cuMemAlloc_v2(&from, count * sizeof *in) || cuMemAlloc_v2(&to, count * sizeof *out));
    OK(cuMemcpyHtoD_v2(from, in, count * sizeof *in) || cuModuleGetFunction(&kernel, module, name));
    OK(cuLaunchKernel(kernel, count / 128, 1, 1, 128, 1, 1, 0, 0, (void *[]){&from, &to}, 0));
    OK(cuMemcpyDtoH_v2(out, to, count * sizeof *out) || cuMemFree_v2(from) || cuMemFree_v2(to));
    Errors worst = {0};
    for (int i = 0; i < count; i++) judge(f, in[i], out[i], is_double, &worst);
    free(in), free(out);
    return worst;
}

int main(int argc, char **argv) {
    const char *wanted = argc > 2 ? argv[2] : "";
    FILE *source = fopen("maths.cu", "w");
    fputs("#define KERNEL(name, T, call) extern \"C\" __global__ void name##_##T(double (*all)[4], double *out) {"
          " int i = blockIdx.x * blockDim.x + threadIdx.x, n = all[i][3];"
          " T x = all[i][0], y = all[i][1], z = all[i][2], in[] = {x, y, z}; out[i] = T(call); }\n", source);
    EACH_FUNCTION(f) fprintf(source, "KERNEL(%1$s, float, %2$s)\nKERNEL(%1$s, double, %2$s)\n", f->name, f->call);
    fclose(source);
    void *context, *module;
    OK(cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuModuleLoad(&module, "maths.cu"));
    EACH_FUNCTION(f) {
        printf("| `%s` |", f->name);
        for (int is_double = 0; is_double < 2; is_double++) {
            Errors worst = measure(module, f, is_double, atoi(argv[1]) & ~127);
            printf(worst.absolute ? " %g, or %.0e |" : " %g |", worst.ulps, worst.absolute);
        }
        puts("");
    }
    return failures != 0;
}

// The benchmarks as one would write them for a single core with AVX2: no blocks, barriers or shared memory.
// Each takes its kernel's arguments and then the number of threads, and rounds as the kernel does.
#include "vectors.h"

void native_saxpy(int n, float a, const float *restrict x, float *restrict y, int threads) {
    for (int i = 0; i < n; i++) y[i] = FMA(a, x[i], y[i]);
}

void native_diffuse(const float *restrict in, float *restrict out, int n, int threads) {
    for (long y = 1; y < n - 1; y++)
        for (long at = y * n + 1; at < y * n + n - 1; at++)
            out[at] = FMA(FMA(in[at], -4.0f, in[at - 1] + in[at + 1] + in[at - n] + in[at + n]), 0.2f, in[at]);
}

void native_reduce(const int *restrict in, int *restrict out, int threads) {
    for (long block = 0; block < threads / 256; block++) {
        int sum = 0;
        for (int i = 0; i < 512; i++) sum += in[block * 512 + i];
        out[block] = sum;
    }
}

// Counting doesn't vectorise. Four sets of bins keep neighbouring increments apart.
void native_histogram(const uint8_t *restrict data, int n, uint32_t *restrict bins, int threads) {
    uint32_t counts[4][256] = {0};
    for (int i = 0; i < n; i += 4) EACH(k, 4) counts[k][data[i + k]]++;
    for (int bin = 0; bin < 256; bin++) EACH(k, 4) bins[bin] += counts[k][bin];
}

// A tile of 4 rows by 16 columns stays in registers.
void native_matmul(const float *a, const float *b, float *c, int n, int threads) {
    for (long column = 0; column < n; column += 16)
        for (long row = 0; row < n; row += 4) {
            __m256 sum[4][2] = {0};
            for (long k = 0; k < n; k++)
                EACH(i, 4) EACH(j, 2) {
                    __m256 across = _mm256_load_ps(&b[k * n + column + 8 * j]);
                    sum[i][j] = _mm256_fmadd_ps(ALL(a[(row + i) * n + k]), across, sum[i][j]);
                }
            EACH(i, 4) EACH(j, 2) _mm256_store_ps(&c[(row + i) * n + column + 8 * j], sum[i][j]);
        }
}

void native_mandelbrot(uint8_t *image, int width, float step, int threads) {
    const __m256 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int at = 0; at < threads; at += 8 * CHAINS) {
        __m256 cx[CHAINS], cy = ALL(FMA(at / width, step, -1.25f)), x[CHAINS] = {0}, y[CHAINS] = {0};
        Words count[CHAINS] = {0}, live[CHAINS];
        EACH(i, CHAINS) {
            cx[i] = _mm256_fmadd_ps(lanes + (float)(at % width + 8 * i), ALL(step), ALL(-2.0f));
            live[i] = ~count[i];
        }
        for (int n = 0; n < 255; n++) {
            Words any = {0};
            EACH(i, CHAINS) {
                __m256 yy = y[i] * y[i];
                live[i] &= (Words)(_mm256_fmadd_ps(x[i], x[i], yy) < 4.0f);
                count[i] -= live[i], any |= live[i];
                y[i] = _mm256_fmadd_ps(x[i] + x[i], y[i], cy);
                x[i] = _mm256_fmsub_ps(x[i], x[i], yy) + cx[i];
            }
            if (!_mm256_movemask_ps((__m256)any)) break;
        }
        EACH(i, CHAINS) EACH(lane, 8) image[at + 8 * i + lane] = count[i][lane];
    }
}

// The processor's estimate and one step of Newton's method are about as accurate as the card.
static inline __m256 reciprocal_root(__m256 x) {
    __m256 guess = _mm256_rsqrt_ps(x);
    return guess * _mm256_fnmadd_ps(0.5f * x * guess, guess, ALL(1.5f));
}

void native_nbody(const float (*body)[4], float *pull, int n, int threads) {
    for (int first = 0; first < n; first += 8) {
        __m256 me[3], sum[3] = {0};
        EACH(axis, 3) EACH(lane, 8) me[axis][lane] = body[first + lane][axis];
        for (int j = 0; j < n; j++) {
            __m256 d[3], square = ALL(0.01f);
            EACH(axis, 3) d[axis] = body[j][axis] - me[axis], square = _mm256_fmadd_ps(d[axis], d[axis], square);
            __m256 r = reciprocal_root(square), s = body[j][3] * r * (r * r);
            EACH(axis, 3) sum[axis] = _mm256_fmadd_ps(d[axis], s, sum[axis]);
        }
        EACH(axis, 3) sum[axis] = _mm256_andnot_ps(ALL(-0.0f), sum[axis]);
        _mm256_store_ps(&pull[first], sum[0] + sum[1] + sum[2]);
    }
}

#define TURN(a, b, d, n) a += b, d ^= a, d = d << n | d >> (32 - n)
#define QUARTER(a, b, c, d) \
    TURN(s[a], s[b], s[d], 16), TURN(s[c], s[d], s[b], 12), TURN(s[a], s[b], s[d], 8), TURN(s[c], s[d], s[b], 7)

void native_chacha(Words *data, int threads) {
    for (int i = 0; i < threads / 8; i++) {
        Words s[16], sum = {0};
        EACH(k, 16) s[k] = data[i] + k * 0x9E3779B9u;
        for (int round = 0; round < 10; round++) {
            QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13), QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
            QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12), QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
        }
        EACH(k, 16) sum ^= s[k];
        data[i] = sum;
    }
}

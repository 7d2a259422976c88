// The kernels of tests/corpus/workloads, written as native.c's are.
#include "vectors.h"

typedef uint64_t Longs __attribute__((vector_size(32)));

void native_mix64(Longs *data, int rounds, int threads) {
    for (int i = 0; i < threads / 4; i += CHAINS) {
        Longs z[CHAINS], sum[CHAINS] = {0};
        EACH(c, CHAINS) z[c] = data[i + c];
        for (uint64_t k = 0; k < (uint64_t)rounds; k++)
            EACH(c, CHAINS) {
                z[c] = (z[c] ^ z[c] >> 30) * 0xBF58476D1CE4E5B9ul + k;
                sum[c] = (sum[c] << 23 | sum[c] >> 41) + (z[c] ^ z[c] >> 27);
            }
        EACH(c, CHAINS) data[i + c] = sum[c];
    }
}

// Scalar look-ups beat gathers. Two blocks at a time cover their latency.
#define COLUMN(a, b, c, d) (t[0][a & 255] ^ t[1][b >> 8 & 255] ^ t[2][c >> 16 & 255] ^ t[3][d >> 24])

void native_encrypt(uint32_t (*restrict data)[4], const uint32_t (*t)[256], const uint32_t (*key)[4], int threads) {
    for (int i = 0; i < threads; i += 2) {
        uint32_t s[2][4];
        memcpy(s, data[i], sizeof s);
        for (int round = 0; round < 10; round++)
            EACH(j, 2) {
                const uint32_t *k = key[round];
                uint32_t a = s[j][0] ^ k[0], b = s[j][1] ^ k[1], c = s[j][2] ^ k[2], d = s[j][3] ^ k[3];
                s[j][0] = COLUMN(a, b, c, d), s[j][1] = COLUMN(b, c, d, a);
                s[j][2] = COLUMN(c, d, a, b), s[j][3] = COLUMN(d, a, b, c);
            }
        memcpy(data[i], s, sizeof s);
    }
}

// Eight neighbouring outputs of four filters stay in registers. The output's side is a multiple of eight.
void native_layer(const float *in, const float *weight, float *out, int side, int channels, int taps, int threads) {
    int small = side - taps + 1, each = channels * taps * taps;
    for (int filter = 0; filter < threads / (small * small); filter += CHAINS)
        for (int y = 0; y < small; y++)
            for (int x = 0; x < small; x += 8) {
                __m256 sum[CHAINS] = {0};
                const float *w = weight + filter * each;
                for (int c = 0; c < channels; c++)
                    for (int v = 0; v < taps; v++)
                        for (int u = 0; u < taps; u++, w++) {
                            __m256 pixels = _mm256_loadu_ps(&in[(c * side + y + v) * side + x + u]);
                            EACH(f, CHAINS) sum[f] = _mm256_fmadd_ps(pixels, ALL(w[f * each]), sum[f]);
                        }
                EACH(f, CHAINS)
                    _mm256_storeu_ps(&out[((filter + f) * small + y) * small + x], _mm256_max_ps(sum[f], ALL(0)));
            }
}

// Each insertion is a chain of minima and maxima, so eight windows go together.
void native_median(const int *in, __m256i *out, int taps, int threads) {
    for (int i = 0; i < threads / 8; i++) {
        __m256i window[32];
        for (int k = 0; k < taps; k++) {
            __m256i value = _mm256_loadu_si256((const __m256i *)&in[8 * i + k]);
            for (int at = 0; at < k; at++) {
                __m256i old = window[at];
                window[at] = _mm256_min_epi32(old, value), value = _mm256_max_epi32(old, value);
            }
            window[k] = value;
        }
        out[i] = window[taps / 2];
    }
}

typedef struct { float x, y, z, vx, vy, vz, mass; } Particle;

void native_advance(Particle *all, float dt, int threads) {
    for (Particle *p = all; p < all + threads; p++) {
        float vy = FMA(-p->mass, dt, p->vy), y = FMA(vy, dt, p->y);
        p->x = FMA(p->vx, dt, p->x), p->y = y, p->z = FMA(p->vz, dt, p->z);
        __m128 bounce = _mm_and_ps(_mm_cmplt_ss(_mm_set_ss(y), _mm_set_ss(-1)), _mm_set_ss(-0.0f));
        p->vy = _mm_cvtss_f32(_mm_xor_ps(_mm_set_ss(vy), bounce));
    }
}

// Each row's sum must be taken in order, so twelve rows go side by side.
void native_times(const float *matrix, const float *x, float *y, int n, int threads) {
    for (long i = 0; i < n; i += 12) {
        float sum[12];
        EACH(row, 12) sum[row] = y[i + row];
        for (long j = 0; j < n; j++) EACH(row, 12) sum[row] = FMA(matrix[(i + row) * n + j], x[j], sum[row]);
        EACH(row, 12) y[i + row] = sum[row];
    }
}

void native_matmul(const float *a, const float *b, float *c, int n, int threads);

void native_sgemm(const float *a, const float *b, float *c, int n, int threads) { native_matmul(a, b, c, n, threads); }

#define ROR(v, n) ((v) >> (n) | (v) << (32 - (n)))

void native_digest(Words *data, const uint32_t *constants, int threads) {
    for (int i = 0; i < threads / 8; i++) {
        Words w[16], s[8];
        EACH(k, 16) w[k] = data[i] * (2 * k + 1), s[k & 7] = w[k] + k;
        for (int base = 0; base < 128; base += 16)
            EACH(r, 16) {
                Words p = w[(r + 1) & 15], q = w[(r + 14) & 15];
                Words a = s[-r & 7], b = s[(1 - r) & 7], c = s[(2 - r) & 7], e = s[(4 - r) & 7];
                w[r] += (ROR(p, 7) ^ ROR(p, 18) ^ p >> 3) + w[(r + 9) & 15] + (ROR(q, 17) ^ ROR(q, 19) ^ q >> 10);
                Words choice = (e & s[(5 - r) & 7]) ^ (~e & s[(6 - r) & 7]);
                Words t = s[(7 - r) & 7] + (ROR(e, 6) ^ ROR(e, 11) ^ ROR(e, 25)) + choice + constants[(base + r) & 63] + w[r];
                s[(3 - r) & 7] += t;
                s[(7 - r) & 7] = t + (ROR(a, 2) ^ ROR(a, 13) ^ ROR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            }
        data[i] = s[0] ^ s[1] ^ s[2] ^ s[3] ^ s[4] ^ s[5] ^ s[6] ^ s[7];
    }
}

static inline uint8_t edge(const uint8_t *above, const uint8_t *row, const uint8_t *below, int left, int x, int right) {
    int16_t gx = above[right] + 2 * row[right] + below[right] - above[left] - 2 * row[left] - below[left];
    int16_t gy = below[left] + 2 * below[x] + below[right] - above[left] - 2 * above[x] - above[right];
    int16_t sum = (gx < 0 ? -gx : gx) + (gy < 0 ? -gy : gy);
    return sum < 255 ? sum : 255;
}

// With the borders peeled off, the compiler vectorises the rest in 16 bits.
void native_sobel(const uint8_t *restrict in, uint8_t *restrict out, int w, int h, int threads) {
    for (long y = 0; y < h; y++) {
        const uint8_t *row = in + y * w, *above = y ? row - w : row, *below = y < h - 1 ? row + w : row;
        out[y * w] = edge(above, row, below, 0, 0, 1);
        for (int x = 1; x < w - 1; x++) out[y * w + x] = edge(above, row, below, x - 1, x, x + 1);
        out[y * w + w - 1] = edge(above, row, below, w - 2, w - 1, w - 1);
    }
}

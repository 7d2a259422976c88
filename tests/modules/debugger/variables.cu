// For the debugger, whose tests name these lines.
enum Colour { RED, GREEN };
struct Point { float x; int near[2]; Colour colour; unsigned odd : 1; int small : 4; };
__constant__ int weights[3] = {5, 6, 7};
__device__ int calls;
extern __shared__ float spare[];

__device__ int factorial(int n) {
    if (n < 2)
        return 1;
    return n * factorial(n - 1);
}

__device__ __forceinline__ float scaled(const Point &point, int by) {
    float product = point.x * by;
    return product;
}

extern "C" __global__ void k(float *out, int n) {
    __shared__ int tile[2][32];
    Point point = {threadIdx.x + 0.5f, {1, 2}, GREEN, 1, -3};
    tile[threadIdx.y][threadIdx.x] = 100 * threadIdx.y + threadIdx.x;
    spare[threadIdx.x] = threadIdx.x * 0.25f;
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < n; i++) {
        sum += scaled(point, weights[i]);
    }
    if (threadIdx.x == 3 && threadIdx.y == 1)
        calls = factorial(4);
    out[(blockIdx.x * 2 + threadIdx.y) * 32 + threadIdx.x] = sum;
}

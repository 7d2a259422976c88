__device__ int square(int x) { return x * x; }

// The other files have a kernel of this name too.
static __global__ void show() { printf("%d\n", square(3)); }

void show_square() { show<<<1, 1>>>(); }

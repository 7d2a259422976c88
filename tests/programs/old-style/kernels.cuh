texture<unsigned char, 2, cudaReadModeNormalizedFloat> image;
texture<int2> pairs;
surface<void, 2> canvas;

// As every program for these cards had to, it brings its own.
__device__ double atomicAdd(double *address, double value) { return *address += value; }

struct Shape {
    __device__ virtual int area() = 0;
};
struct Square : Shape {
    __device__ int area() { return SIDE * SIDE; }
};

__global__ void paint() {
    register int x = threadIdx.x, y = threadIdx.y;
    __device__ __shared__ unsigned char row[SIDE];
    if (y == 0) row[x] = 51 * x;
    syncthreads();
    surf2Dwrite(row[x], canvas, x, y);
}

__global__ void sample(double *out) {
    Shape *shape = new Square;
    out[0] = tex2D(image, 3, 1), out[1] = tex1Dfetch(pairs, 1).y, out[2] = shape->area();
    atomicAdd(&out[2], 0.5);
    delete (Square *)shape;
}

#define LAUNCH_ONE(kernel) kernel << <1, 1 >> > \
    (out)

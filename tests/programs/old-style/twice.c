// The headers serve a C compiler too.
#include <cuda_runtime.h>

int twice_the_warp(void) {
    struct cudaDeviceProp properties;
    return cudaGetDeviceProperties(&properties, 0) ? 0 : 2 * properties.warpSize;
}

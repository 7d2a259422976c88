// Enough of the runtime's interface for the host code in a .cu file to parse. Only its kernels are compiled.
#pragma once

enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock;
    int major, minor, multiProcessorCount, clockRate, regsPerBlock, warpSize;
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
};

// What `<<<…>>>` calls, in old and new versions of clang.
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);

const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
cudaError_t cudaGetLastError(...), cudaPeekAtLastError(...), cudaDeviceSynchronize(...), cudaThreadSynchronize(...),
    cudaDeviceReset(...), cudaThreadExit(...), cudaSetDevice(...), cudaGetDevice(...), cudaGetDeviceCount(...),
    cudaGetDeviceProperties(...), cudaMalloc(...), cudaMallocHost(...), cudaMallocPitch(...), cudaMallocManaged(...),
    cudaFree(...), cudaFreeHost(...), cudaMemset(...), cudaMemcpy(...), cudaMemcpy2D(...), cudaMemcpyAsync(...),
    cudaMemcpyToSymbol(...), cudaMemcpyFromSymbol(...), cudaBindTexture(...), cudaUnbindTexture(...),
    cudaStreamCreate(...), cudaStreamSynchronize(...), cudaStreamDestroy(...), cudaEventCreate(...),
    cudaEventRecord(...), cudaEventSynchronize(...), cudaEventElapsedTime(...), cudaEventDestroy(...);

/* What the programs share: checks, and a context with a queue. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(value, wanted) do { \
        long long got_ = (long long)(value), wanted_ = (long long)(wanted); \
        if (got_ != wanted_) { \
            fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", __FILE__, __LINE__, #value, got_, wanted_); \
            exit(1); \
        } \
    } while (0)
#define OK(call) EXPECT(call, CL_SUCCESS)
/* What a function makes, given all but its last argument. */
#define MADE(function, ...) \
    ({ cl_int made_; __auto_type it_ = function(__VA_ARGS__, &made_); OK(made_); it_; })
/* The answer to a query, given all but the function's last three arguments. */
#define ASK(type, function, ...) ({ type answer_; OK(function(__VA_ARGS__, sizeof answer_, &answer_, NULL)); answer_; })
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define NO_EVENTS 0, NULL, NULL

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void CL_CALLBACK tell(const char *text, const void *details, size_t size, void *data) {
    printf("told: %s\n", text);
}

static void start(void) {
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    context = MADE(clCreateContext, NULL, 1, &device, tell, NULL);
    queue = MADE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
}

static cl_program from_source(const char *source) {
    return MADE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static cl_kernel built(cl_program program, const char *options, const char *name) {
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = MADE(clCreateKernel, program, name);
    OK(clReleaseProgram(program));
    return kernel;
}

static cl_mem buffer(size_t size, void *contents) {
    return MADE(clCreateBuffer, context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, contents);
}

static int word(cl_mem memory, size_t index) {
    int value;
    OK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 4 * index, 4, &value, NO_EVENTS));
    return value;
}

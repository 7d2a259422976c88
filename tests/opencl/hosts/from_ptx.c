/* Finds the device and runs a kernel. It is built from PTX, so that it works on a platform that has no clang. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static const char PTX[] = ".version 3.0\n.target sm_20\n.address_size 32\n"
                          ".entry squares(.param .u32 .ptr .global .align 4 out) {\n"
                          "  .reg .u32 %i, %square, %at;\n"
                          "  mov.u32 %i, %tid.x;\n"
                          "  mul.lo.u32 %square, %i, %i;\n"
                          "  ld.param.u32 %at, [out];\n"
                          "  mad.lo.u32 %at, %i, 4, %at;\n"
                          "  st.global.u32 [%at], %square;\n"
                          "}\n";

enum { COUNT = 64 };

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    char name[64];
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return 1;
    if (clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL)) return 1;

    const unsigned char *binary = (const unsigned char *)PTX;
    size_t length = strlen(PTX), count = COUNT;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &length, &binary, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL)) return 2;

    cl_uint squares[COUNT];
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = clCreateKernel(program, "squares", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, NULL, NULL);
    if (clSetKernelArg(kernel, 0, sizeof buffer, &buffer)) return 3;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL)) return 3;
    if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL)) return 3;
    for (cl_uint i = 0; i < COUNT; i++)
        if (squares[i] != i * i) return 4;
    printf("%s ran the kernel\n", name);
    return 0;
}

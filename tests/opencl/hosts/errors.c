/* Bad calls, with the codes that the specification gives them. Each is printed, so that its message can be checked. */
#include "host.h"

#define FAILS(code, function, ...) do { puts(#function " " #code); EXPECT(function(__VA_ARGS__), code); } while (0)
#define REFUSES(code, function, ...) do { \
        cl_int status = 1; \
        puts(#function " " #code); \
        EXPECT(function(__VA_ARGS__, &status), NULL); \
        EXPECT(status, code); \
    } while (0)

static char bytes[4096];
static cl_context other;
static cl_mem memory;

static void contexts(void) {
    FAILS(CL_INVALID_VALUE, clGetPlatformInfo, platform, CL_PLATFORM_NAME, 2, bytes, NULL);
    FAILS(CL_INVALID_PLATFORM, clGetPlatformInfo, (cl_platform_id)device, CL_PLATFORM_NAME, 64, bytes, NULL);
    FAILS(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs, platform, 1 << 20, 1, &device, NULL);
    EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, NULL, (cl_uint *)bytes), CL_DEVICE_NOT_FOUND);
    FAILS(CL_INVALID_VALUE, clGetDeviceInfo, device, 0x999, 64, bytes, NULL);
    FAILS(CL_INVALID_VALUE, clCreateSubDevices, device, (intptr_t[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 0, NULL, NULL);
    REFUSES(CL_INVALID_PROPERTY, clCreateContext, (intptr_t[]){0x2008, 1, 0}, 1, &device, NULL, NULL);
    REFUSES(CL_INVALID_VALUE, clCreateContext, NULL, 1, &device, NULL, bytes);
    REFUSES(CL_INVALID_DEVICE, clCreateCommandQueue, context, (cl_device_id)platform, 0);
    REFUSES(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 64);
    FAILS(CL_INVALID_CONTEXT, clRetainContext, (cl_context)queue);
    FAILS(CL_INVALID_COMMAND_QUEUE, clFinish, (cl_command_queue)context);
    FAILS(CL_INVALID_OPERATION, clEnqueueNativeKernel, queue, free, NULL, 0, 0, NULL, NULL, NO_EVENTS);
}

static void buffers(void) {
    size_t most = ASK(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), *zero = SIZES(0, 0, 0);
    REFUSES(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    REFUSES(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, most + 1, NULL);
    REFUSES(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
    REFUSES(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, bytes);
    REFUSES(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, NULL);
    cl_mem foreign = MADE(clCreateBuffer, other, 0, most, NULL);
    for (int i = 0; i < 3; i++) MADE(clCreateBuffer, other, 0, most, NULL);
    REFUSES(CL_MEM_OBJECT_ALLOCATION_FAILURE, clCreateBuffer, other, 0, most, NULL);
    FAILS(CL_INVALID_CONTEXT, clEnqueueReadBuffer, queue, foreign, CL_TRUE, 0, 4, bytes, NO_EVENTS);
    REFUSES(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, memory, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(4, 4));
    REFUSES(CL_INVALID_VALUE, clCreateSubBuffer, memory, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(512, 513));
    FAILS(CL_INVALID_VALUE, clEnqueueReadBuffer, queue, memory, CL_TRUE, 1021, 4, bytes, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueWriteBuffer, queue, memory, CL_TRUE, -1, 4, bytes, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueWriteBuffer, queue, memory, CL_TRUE, 0, 4, NULL, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueReadBufferRect, queue, memory, CL_TRUE, zero, zero, SIZES(8, 2, 1), 4, 0, 0, 0, bytes, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueWriteBufferRect, queue, memory, CL_TRUE, zero, zero, SIZES(8, -1, -1), 0, 0, 0, 0, bytes, NO_EVENTS);
    FAILS(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer, queue, memory, memory, 0, 4, 5, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueFillBuffer, queue, memory, bytes, 3, 0, 6, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueUnmapMemObject, queue, memory, bytes, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueMigrateMemObjects, queue, 1, &memory, 8, NO_EVENTS);
    REFUSES(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, NO_EVENTS);
    cl_mem hidden = MADE(clCreateBuffer, context, CL_MEM_HOST_NO_ACCESS, 4, NULL);
    FAILS(CL_INVALID_OPERATION, clEnqueueReadBuffer, queue, hidden, CL_TRUE, 0, 4, bytes, NO_EVENTS);
    REFUSES(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, hidden, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS);
    REFUSES(CL_INVALID_VALUE, clCreateSubBuffer, hidden, CL_MEM_HOST_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, SIZES(0, 4));
    OK(clReleaseMemObject(hidden));
    FAILS(CL_INVALID_MEM_OBJECT, clReleaseMemObject, hidden);
}

static void images(void) {
    cl_image_format floats = {CL_R, CL_FLOAT}, packed = {CL_RGB, CL_UNORM_SHORT_565}, wrong = {CL_RGB, CL_FLOAT};
    cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
    size_t *zero = SIZES(0, 0, 0), *one = SIZES(1, 1, 1);
    REFUSES(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, &wrong, &plane, NULL);
    REFUSES(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0, &packed, &plane, NULL);
    REFUSES(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, &floats, NULL, NULL);
    REFUSES(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, &floats, 1 << 20, 1, 0, NULL);
    cl_mem image = MADE(clCreateImage, context, 0, &floats, &plane, NULL);
    cl_mem unlike = MADE(clCreateImage, context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &plane, NULL);
    FAILS(CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage, queue, image, unlike, zero, zero, one, NO_EVENTS);
    FAILS(CL_MEM_COPY_OVERLAP, clEnqueueCopyImage, queue, image, image, zero, zero, one, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueReadImage, queue, image, CL_TRUE, SIZES(4, 0, 0), one, 0, 0, bytes, NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueFillImage, queue, image, bytes, zero, SIZES(1, 1, 2), NO_EVENTS);
    FAILS(CL_INVALID_VALUE, clEnqueueCopyBufferToImage, queue, memory, image, 1022, zero, one, NO_EVENTS);
    FAILS(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer, queue, image, CL_TRUE, 0, 4, bytes, NO_EVENTS);
    FAILS(CL_INVALID_MEM_OBJECT, clGetImageInfo, memory, CL_IMAGE_WIDTH, 8, bytes, NULL);
    REFUSES(CL_INVALID_VALUE, clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, zero, one, NULL, NULL, NO_EVENTS);
    REFUSES(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, 0, CL_FILTER_LINEAR);
    FAILS(CL_INVALID_SAMPLER, clRetainSampler, (cl_sampler)image);
}

static void programs(void) {
    cl_program broken = from_source("kernel void f() {\n undeclared = 1;\n}"), header = from_source("int g(void);");
    cl_program caller = from_source("int g(void); kernel void f(global int *p) { *p = g(); }");
    REFUSES(CL_INVALID_VALUE, clCreateProgramWithSource, context, 0, NULL, NULL);
    REFUSES(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, SIZES(4), (const unsigned char *[]){(void *)"junk"}, NULL);
    FAILS(CL_INVALID_PROGRAM, clBuildProgram, (cl_program)memory, 0, NULL, NULL, NULL, NULL);
    FAILS(CL_INVALID_BUILD_OPTIONS, clBuildProgram, broken, 0, NULL, "-nonsense", NULL, NULL);
    FAILS(CL_INVALID_COMPILER_OPTIONS, clCompileProgram, broken, 0, NULL, "-nonsense", 0, NULL, NULL, NULL, NULL);
    FAILS(CL_COMPILE_PROGRAM_FAILURE, clCompileProgram, broken, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    FAILS(CL_BUILD_PROGRAM_FAILURE, clBuildProgram, broken, 0, NULL, NULL, NULL, NULL);
    OK(clGetProgramBuildInfo(broken, device, CL_PROGRAM_BUILD_LOG, sizeof bytes, bytes, NULL));
    EXPECT(strstr(bytes, ".cl:2:") && strstr(bytes, "undeclared"), 1);
    EXPECT(ASK(cl_int, clGetProgramBuildInfo, broken, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    REFUSES(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, broken, "f");
    REFUSES(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 1, &header, NULL, NULL);
    OK(clCompileProgram(caller, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    REFUSES(CL_INVALID_LINKER_OPTIONS, clLinkProgram, context, 0, NULL, "-nonsense", 1, &caller, NULL, NULL);
    cl_int status;
    cl_program unlinked = clLinkProgram(context, 0, NULL, NULL, 1, &caller, NULL, NULL, &status);
    EXPECT(status, CL_LINK_PROGRAM_FAILURE);
    EXPECT(ASK(cl_int, clGetProgramBuildInfo, unlinked, device, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
}

static void kernels(void) {
    cl_program program = from_source(
        "kernel void fill(global int *out, int n, local int *tile) { *out = n; }\n"
        "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(void) {}\n");
    cl_kernel fill = built(program, NULL, "fill"), fixed = MADE(clCreateKernel, program, "fixed");
    FAILS(CL_INVALID_OPERATION, clBuildProgram, program, 0, NULL, NULL, NULL, NULL);
    REFUSES(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "fil");
    FAILS(CL_INVALID_VALUE, clCreateKernelsInProgram, program, 1, (cl_kernel *)bytes, NULL);
    FAILS(CL_INVALID_KERNEL, clSetKernelArg, (cl_kernel)program, 0, 4, bytes);
    FAILS(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, clGetKernelArgInfo, fill, 0, CL_KERNEL_ARG_NAME, 64, bytes, NULL);
    FAILS(CL_INVALID_ARG_INDEX, clSetKernelArg, fill, 3, 4, bytes);
    FAILS(CL_INVALID_ARG_SIZE, clSetKernelArg, fill, 1, 8, bytes);
    FAILS(CL_INVALID_ARG_VALUE, clSetKernelArg, fill, 2, 4, bytes);
    FAILS(CL_INVALID_MEM_OBJECT, clSetKernelArg, fill, 0, sizeof queue, &queue);
    FAILS(CL_INVALID_KERNEL_ARGS, clEnqueueTask, queue, fill, NO_EVENTS);
    SET(fill, 0, memory);
    OK(clSetKernelArg(fill, 1, 4, bytes));
    OK(clSetKernelArg(fill, 2, 49153, NULL));
    FAILS(CL_OUT_OF_RESOURCES, clEnqueueTask, queue, fill, NO_EVENTS);
    OK(clSetKernelArg(fill, 2, 49152, NULL));
    OK(clEnqueueTask(queue, fill, NO_EVENTS));
    FAILS(CL_INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel, queue, fill, 4, NULL, SIZES(1, 1, 1, 1), NULL, NO_EVENTS);
    FAILS(CL_INVALID_GLOBAL_WORK_SIZE, clEnqueueNDRangeKernel, queue, fill, 1, NULL, SIZES(0), NULL, NO_EVENTS);
    FAILS(CL_INVALID_GLOBAL_OFFSET, clEnqueueNDRangeKernel, queue, fill, 1, SIZES(0xffffffff), SIZES(2), NULL, NO_EVENTS);
    FAILS(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel, queue, fill, 1, NULL, SIZES(10), SIZES(4), NO_EVENTS);
    FAILS(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel, queue, fill, 2, NULL, SIZES(64, 32), SIZES(64, 32), NO_EVENTS);
    FAILS(CL_INVALID_WORK_ITEM_SIZE, clEnqueueNDRangeKernel, queue, fill, 3, NULL, SIZES(1, 1, 128), SIZES(1, 1, 128), NO_EVENTS);
    FAILS(CL_INVALID_WORK_GROUP_SIZE, clEnqueueTask, queue, fixed, NO_EVENTS);
    cl_mem gone = buffer(4, NULL);
    SET(fill, 0, gone);
    OK(clReleaseMemObject(gone));
    FAILS(CL_INVALID_KERNEL_ARGS, clEnqueueNDRangeKernel, queue, fill, 1, NULL, SIZES(1), NULL, NO_EVENTS);
}

static void events(void) {
    cl_event user = MADE(clCreateUserEvent, context), foreign = MADE(clCreateUserEvent, other), marker;
    FAILS(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList, queue, 1, NULL, NULL);
    FAILS(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList, queue, 1, (cl_event *)&memory, NULL);
    FAILS(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList, queue, 1, &foreign, NULL);
    FAILS(CL_INVALID_CONTEXT, clWaitForEvents, 2, (cl_event[]){user, foreign});
    FAILS(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo, user, CL_PROFILING_COMMAND_END, 8, bytes, NULL);
    FAILS(CL_INVALID_VALUE, clSetEventCallback, user, CL_COMPLETE, NULL, NULL);
    FAILS(CL_INVALID_VALUE, clSetUserEventStatus, user, CL_RUNNING);
    OK(clEnqueueMarker(queue, &marker));
    FAILS(CL_INVALID_EVENT, clSetUserEventStatus, marker, CL_COMPLETE);
    OK(clSetUserEventStatus(user, -1));
    FAILS(CL_INVALID_OPERATION, clSetUserEventStatus, user, CL_COMPLETE);
    FAILS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents, 1, &user);
    FAILS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clEnqueueReadBuffer, queue, memory, CL_TRUE, 0, 4, bytes, 1, &user, NULL);
}

int main(void) {
    start();
    other = MADE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_ALL, NULL, NULL);
    memory = buffer(1024, NULL);
    contexts();
    buffers();
    images();
    programs();
    kernels();
    events();
}

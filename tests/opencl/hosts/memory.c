/* Buffers, sub-buffers, rectangles, mapping and images. */
#include "host.h"

static int counting[1024];
static char destroyed[4];

static void CL_CALLBACK note(cl_mem memory, void *letter) { strcat(destroyed, letter); }

static void sub_buffers(void) {
    cl_mem whole = buffer(sizeof counting, counting);
    cl_mem part = MADE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, 512});
    OK(clEnqueueFillBuffer(queue, part, (int[]){-1, -2}, 8, 8, 16, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, part, whole, 0, 0, 28, NO_EVENTS));
    int wanted[] = {256, 257, -1, -2, -1, -2, 262, 7};
    for (int i = 0; i < 8; i++) EXPECT(word(whole, i), wanted[i]);
    OK(clSetMemObjectDestructorCallback(whole, note, "a"));
    OK(clSetMemObjectDestructorCallback(whole, note, "b"));
    OK(clReleaseMemObject(whole));
    EXPECT(word(part, 1), 257);
    EXPECT(strlen(destroyed), 0);
    OK(clReleaseMemObject(part));
    EXPECT(strcmp(destroyed, "ba"), 0);
}

/* The buffer is 16 slices of 8 rows of 8 words. */
static void rectangles(void) {
    cl_mem cube = buffer(sizeof counting, counting);
    int box[2][3][2];
    size_t *zero = SIZES(0, 0, 0), *region = SIZES(8, 3, 2);
    OK(clEnqueueReadBufferRect(queue, cube, CL_TRUE, SIZES(4, 2, 3), zero, region, 32, 256, 0, 0, box, NO_EVENTS));
    for (int i = 0; i < 12; i++) EXPECT(box[i / 6][i / 2 % 3][i % 2], 64 * (3 + i / 6) + 8 * (2 + i / 2 % 3) + 1 + i % 2);
    OK(clEnqueueWriteBufferRect(queue, cube, CL_FALSE, zero, zero, region, 32, 256, 0, 0, box, NO_EVENTS));
    OK(clEnqueueCopyBufferRect(queue, cube, cube, zero, SIZES(8, 0, 0), region, 32, 256, 32, 256, NO_EVENTS));
    EXPECT(word(cube, 64 + 16 + 3), box[1][2][1]);
    EXPECT(word(cube, 4), 4);
}

static void mapping(cl_mem_flags flags) {
    int own[64] = {[10] = 5};
    cl_mem memory = MADE(clCreateBuffer, context, flags, sizeof own, own);
    int *mapped = MADE(clEnqueueMapBuffer, queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 40, 8, NO_EVENTS);
    EXPECT(mapped == own + 10, flags == CL_MEM_USE_HOST_PTR);
    EXPECT(ASK(cl_uint, clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 1);
    mapped[1] = mapped[0] + 1;
    OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
    EXPECT(word(memory, 11), 6);
    OK(clReleaseMemObject(memory));
}

/* An image of 4 by 3 texels, from rows of 8. */
static void images(void) {
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, 4, 3, .image_row_pitch = 32};
    cl_mem image = MADE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &plane, counting), out = buffer(64, NULL);
    OK(clEnqueueFillImage(queue, image, (int[]){-7, 0, 0, 0}, SIZES(3, 1, 0), SIZES(1, 2, 1), NO_EVENTS));
    cl_sampler sampler = MADE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    cl_kernel sample = built(from_source(
        "kernel void sample(read_only image2d_t image, sampler_t sampler, global int *out) {\n"
        "    int x = get_global_id(0);\n"
        "    out[x] = read_imagei(image, sampler, (int2)(x - 1, 1)).x;\n"
        "}\n"), NULL, "sample");
    SET(sample, 0, image);
    SET(sample, 1, sampler);
    SET(sample, 2, out);
    OK(clEnqueueNDRangeKernel(queue, sample, 1, NULL, SIZES(6), NULL, NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, image, out, SIZES(2, 0, 0), SIZES(1, 3, 1), 24, NO_EVENTS));
    int wanted[] = {8, 8, 9, 10, -7, -7, 2, 10, 18};
    for (int i = 0; i < 9; i++) EXPECT(word(out, i), wanted[i]);
    size_t pitch;
    char *rows = MADE(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, SIZES(1, 1, 0), SIZES(2, 2, 1), &pitch, NULL, NO_EVENTS);
    EXPECT(*(int *)(rows + pitch), 17);
}

static void colours(void) {
    cl_mem texels = buffer(16, NULL);
    cl_image_desc line = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .buffer = texels};
    cl_mem image = MADE(clCreateImage, context, 0, &(cl_image_format){CL_BGRA, CL_UNORM_INT8}, &line, NULL);
    OK(clEnqueueFillImage(queue, image, (float[]){0.2f, 2, -1, 0.4f}, SIZES(2, 0, 0), SIZES(1, 1, 1), NO_EVENTS));
    EXPECT(word(texels, 2), 0x6633ff00);
}

int main(void) {
    start();
    for (int i = 0; i < 1024; i++) counting[i] = i;
    sub_buffers();
    rectangles();
    mapping(CL_MEM_USE_HOST_PTR);
    mapping(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    images();
    colours();
}

/* Ranges, arguments, binaries and linking. */
#include "host.h"

static const char *WHERE =
    "kernel void where(global int *out) {\n"
    "    if (get_global_id(0) == get_global_offset(0) + get_global_size(0) - 1 && get_global_id(1) == 1) {\n"
    "        out[0] = get_global_id(0), out[1] = get_group_id(0), out[2] = get_num_groups(0), out[3] = get_work_dim();\n"
    "    }\n"
    "}\n";

/* It has more groups than one of the card's grids. */
static void long_range(void) {
    cl_kernel where = built(from_source(WHERE), NULL, "where");
    cl_mem out = buffer(16, NULL);
    SET(where, 0, out);
    OK(clEnqueueNDRangeKernel(queue, where, 2, SIZES(10, 0), SIZES(70000, 2), SIZES(1, 2), NO_EVENTS));
    int wanted[] = {70009, 69999, 70000, 2};
    for (int i = 0; i < 4; i++) EXPECT(word(out, i), wanted[i]);
}

static void arguments(cl_kernel mix) {
    struct { cl_char tag; cl_double scale; } pair = {3, 0.5};
    cl_mem table = buffer(8, (int[]){100, 200}), out = buffer(4, NULL);
    cl_int4 vector = {{1, 2, 3, 4}};
    SET(mix, 0, pair);
    SET(mix, 1, vector);
    SET(mix, 2, table);
    OK(clSetKernelArg(mix, 3, 4, NULL));
    OK(clSetKernelArg(mix, 4, 4, NULL));
    SET(mix, 5, out);
    OK(clEnqueueTask(queue, mix, NO_EVENTS));
    EXPECT(word(out, 0), 3 + 100 + 4 + 7);
    char text[32];
    OK(clGetKernelArgInfo(mix, 2, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    EXPECT(strcmp(text, "table"), 0);
    EXPECT(ASK(cl_uint, clGetKernelArgInfo, mix, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_CONSTANT);
}

static cl_program through_binary(cl_program program, const char *contents) {
    size_t size = ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = calloc(size + 1, 1);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    EXPECT(strstr((char *)binary, contents) != NULL, 1);
    return MADE(clCreateProgramWithBinary, context, 1, &device, &size, (const unsigned char **)&binary, NULL);
}

static void linking(void) {
    cl_program header = from_source("kernel void extra(global int *out);\n");
    cl_program extra = from_source("kernel void extra(global int *out) { *out += EXTRA; }\n");
    cl_program main = from_source(
        "#include \"parts/extra.h\"\n"
        "typedef struct { char tag; double scale; } Pair;\n"
        "kernel void mix(Pair pair, int4 vector, constant int *table, volatile local int *a, volatile local int *b,\n"
        "                global int *out) {\n"
        "    *a = pair.tag, *b = table[1] * pair.scale;\n"
        "    *out = *a + *b + vector.w;\n"
        "    extra(out);\n"
        "}\n");
    OK(clCompileProgram(extra, 0, NULL, "-D EXTRA=7", 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(main, 0, NULL, "-cl-kernel-arg-info", 1, &header, (const char *[]){"parts/extra.h"}, NULL, NULL));
    cl_program library = MADE(clLinkProgram, context, 0, NULL, "-create-library", 1, &extra, NULL, NULL);
    EXPECT(ASK(cl_uint, clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program parts[] = {main, through_binary(library, "")};
    cl_program whole = MADE(clLinkProgram, context, 0, NULL, NULL, 2, parts, NULL, NULL);
    arguments(MADE(clCreateKernel, whole, "mix"));
    arguments(built(through_binary(whole, ".entry mix"), NULL, "mix"));
}

int main(void) {
    start();
    long_range();
    linking();
}

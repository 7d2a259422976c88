/* A kernel with the bug that the argument names: `race`, `fault` or `none`. */
#include "host.h"

int main(int argc, char **argv) {
    int races = !strcmp(argv[1], "race"), faults = !strcmp(argv[1], "fault");
    start();
    cl_kernel reverse = built(from_source(
        "kernel void reverse(global int *out, local int *tile) {\n"
        "    int i = get_local_id(0);\n"
        "    tile[i] = i;\n"
        "    WAIT;\n"
        "    out[i] = tile[63 - i];\n"
        "}\n"), races ? "-DWAIT=" : "-DWAIT=barrier(CLK_LOCAL_MEM_FENCE)", "reverse");
    cl_mem out = faults ? NULL : buffer(64 * 4, NULL);
    cl_event event;
    SET(reverse, 0, out);
    OK(clSetKernelArg(reverse, 1, 64 * 4, NULL));
    OK(clEnqueueNDRangeKernel(queue, reverse, 1, NULL, SIZES(64), SIZES(64), 0, NULL, &event));
    EXPECT(clFinish(queue), faults ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
    EXPECT(ASK(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS), faults ? CL_OUT_OF_RESOURCES : 0);
    if (faults) {
        int value;
        EXPECT(clEnqueueReadBuffer(queue, buffer(4, NULL), CL_TRUE, 0, 4, &value, NO_EVENTS), CL_OUT_OF_RESOURCES);
        return 0;
    }
    if (!races) EXPECT(word(out, 1), 62);
    OK(clReleaseMemObject(out));
}

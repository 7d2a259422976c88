/* One launch, whose printing comes in order with the program's own. It releases nothing. */
#include "host.h"

int main(void) {
    enum { N = 1000 };
    char platform_name[64], device_name[64];
    float a = 3, x[N], y[N];
    start();
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
    printf("%s: %s\n", platform_name, device_name);
    for (int i = 0; i < N; i++) x[i] = i, y[i] = 2;
    cl_mem xs = buffer(sizeof x, x), ys = buffer(sizeof y, y);
    cl_kernel saxpy = built(from_source(
        "kernel void saxpy(float a, global const float *x, global float *y) {\n"
        "    int i = get_global_id(0);\n"
        "    y[i] = fma(a, x[i], y[i]);\n"
        "    if (i == 5) printf(\"y[%d] is %g\\n\", i, y[i]);\n"
        "}\n"), NULL, "saxpy");
    SET(saxpy, 0, a);
    SET(saxpy, 1, xs);
    SET(saxpy, 2, ys);
    OK(clEnqueueNDRangeKernel(queue, saxpy, 1, NULL, SIZES(N), NULL, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, ys, CL_TRUE, 0, sizeof y, y, NO_EVENTS));
    for (int i = 0; i < N; i++) EXPECT(y[i], 3 * i + 2);
    puts("done");
}

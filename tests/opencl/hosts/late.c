/* Opens the loader that its argument names, as Python's packages and plug-ins do. */
#include <dlfcn.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

#define FIND(name) ((__typeof__(name) *)dlsym(loader, #name))

int main(int argc, char **argv) {
    void *loader = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    cl_platform_id platform;
    cl_uint count;
    char name[64];
    if (!loader || FIND(clGetPlatformIDs)(1, &platform, &count)) return 1;
    if (FIND(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, NULL)) return 1;
    printf("%u platform: %s\n", count, name);
}

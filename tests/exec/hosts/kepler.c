/* A program of CUDA 10.2's, with managed memory and objects. Its arguments are kepler.s's cubin and who "built" it. */
#include "host.h"

int __cudaPushCallConfiguration(dim3, dim3, size_t, void *), __cudaPopCallConfiguration(dim3 *, dim3 *, size_t *, void *);
void __cudaRegisterFatBinaryEnd(void **), __warpliftManagedVariables(void *, void *);
void __cudaRegisterManagedVar(void **, void *, const char *, const char *, int, size_t, int, int);
int cudaMemPrefetchAsync(void *, size_t, int, void *), cudaPointerGetAttributes(void *, void *);
int cudaCreateTextureObject(uint64_t *, void *, void *, void *), cudaDestroyTextureObject(uint64_t);
int cudaGetTextureObjectResourceDesc(void *, uint64_t), cudaCreateSurfaceObject(uint64_t *, void *);
int cudaDestroySurfaceObject(uint64_t), cuGetProcAddress_v2(const char *, void *, int, uint64_t, int *);

static char add, fetch;
static int stand_in, *total = &stand_in;

static void run(void *stub, unsigned threads, void **args) {
    dim3 grid, block;
    size_t shared;
    void *stream;
    OK(__cudaPushCallConfiguration((dim3){1, 1, 1}, (dim3){threads, 1, 1}, 0, 0));
    OK(__cudaPopCallConfiguration(&grid, &block, &shared, &stream));
    OK(cudaLaunchKernel(stub, grid, block, args, shared, stream));
    OK(cudaDeviceSynchronize());
}

static void managed(void) {
    int *data;
    EXPECT(*total, 100);
    *total = 1000;
    OK(cudaMallocManaged(&data, 16, 1));
    for (int i = 0; i < 4; i++) data[i] = i;
    OK(cudaMemPrefetchAsync(data, 16, 0, 0));
    run(&add, 4, (void *[]){&data});
    EXPECT(*total + data[3], 1010);
    OK(cudaMemset(data, 0, 16));
    OK(cudaMemcpyFromSymbol(data + 1, total, 4, 0, DEVICE_TO_HOST));
    EXPECT(data[1] + data[2], 1006);

    struct { int old_type, type, device; void *on_device, *on_host; int is_managed; } what;
    OK(cudaPointerGetAttributes(&what, data + 1));
    EXPECT(what.type == 3 && what.is_managed == 1 && what.on_host == data + 1, 1);
    EXPECT(cudaFreeHost(data), 1);
    OK(cudaFree(data));
    EXPECT(cudaFree(data), 1);
    EXPECT(strcmp(cudaGetErrorString(cudaGetLastError()), "invalid argument"), 0);
}

static void objects(void) {
    typedef struct { int type; void *memory; ChannelDesc desc; size_t sizes[3]; } Resource;
    Resource linear = {2, upload((int[]){5, 77}, 8), {32, 0, 0, 0, 0}, {8}}, again, array = {0};
    int sampling[16] = {0};
    uint64_t object;
    OK(cudaCreateTextureObject(&object, &linear, sampling, 0));
    run(&fetch, 1, (void *[]){&total, &object});
    EXPECT(*total, 77);
    OK(cudaGetTextureObjectResourceDesc(&again, object));
    EXPECT(again.sizes[0], 8);
    OK(cudaDestroyTextureObject(object));
    EXPECT(cudaDestroyTextureObject(object), 1);
    OK(cudaMallocArray(&array.memory, &linear.desc, 8, 8, 2));
    OK(cudaCreateSurfaceObject(&object, &array));
    OK(cudaDestroySurfaceObject(object));
}

int main(int count, char **words) {
    int is_nvidias = !strcmp(words[2], "nvidia"), attributes[14] = {0}, missing;
    if (!is_nvidias) __warpliftManagedVariables(&stand_in, &stand_in + 1);
    void **handle = add_kernel(fat_binary(words[1], 30), &add, "add");
    __cudaRegisterFunction(handle, &fetch, "fetch", "fetch", -1, 0, 0, 0, 0, 0);
    if (is_nvidias) __cudaRegisterManagedVar(handle, &total, "total", "total", 0, 4, 0, 0);
    else __cudaRegisterVar(handle, &stand_in, "total", "total", 0, 4, 0, 0);
    __cudaRegisterFatBinaryEnd(handle);
    managed();
    objects();
    OK(cudaFuncGetAttributes(attributes, &add));
    EXPECT(attributes[8] == 30 && attributes[11] == 49152 && attributes[12] == -1 && attributes[13] == 0, 1);

    int (*uuid)(char *, int);
    OK(cuGetProcAddress_v2("cuDeviceGetUuid", &uuid, 11040, 0, &missing));
    OK(missing || uuid((char[16]){0}, 0));
    OK(cuGetProcAddress_v2("cuNothing", &uuid, 11040, 0, &missing));
    EXPECT(missing, 1);
    return 0;
}

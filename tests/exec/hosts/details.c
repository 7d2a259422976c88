/* Small things that programs rely on. The first argument says which. */
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

int cudaPointerGetAttributes(void *, void *), cudaGetDeviceFlags(unsigned *);

static char kernel;

static int in_child(int (*work)(void)) {
    int status;
    if (fork() == 0) alarm(20), exit(work());
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int saxpy(void) {
    int status = cudaFree(0);
    if (status == 0) run_saxpy(&kernel, 2);
    return status;
}

static void forks(void) {
    add_kernel(fat_binary(SAXPY, 20), &kernel, "saxpy");
    OK(in_child(saxpy));
    OK(saxpy());
    EXPECT(in_child(saxpy), 3);
    OK(saxpy());
}

static void blocking(void) {
    add_kernel(fat_binary(SAXPY, 20), &kernel, "saxpy");
    printf("%d\n", launch(&kernel, 1, 32, &(SaxpyParams){32}, sizeof(SaxpyParams)));
}

/* The cubin is for sm_20. It is made to say that its PTX was for compute_10. */
static void attributes(void) {
    int function[12], pointer[8];
    char **wrapper = fat_binary(SAXPY, 20), *elf = memchr(wrapper[1] + 96, 0x7f, 1);
    elf[50] = 10;
    add_kernel(wrapper, &kernel, "saxpy");
    OK(cudaFuncGetAttributes(function, &kernel));
    EXPECT(function[8] * 100 + function[9], 1020);
    memset(pointer, 1, sizeof pointer);
    OK(cudaPointerGetAttributes(pointer, upload(function, 4)));
    EXPECT(pointer[6] == 0 && pointer[7] != 0, 1);
}

/* The flags come before the choice of the last device. */
static void mapping(void) {
    int count, pitch;
    void *host, *device;
    OK(cudaGetDeviceCount(&count));
    OK(cudaSetDeviceFlags(8));
    OK(cudaSetDevice(count - 1));
    OK(cudaHostAlloc(&host, 16, 2));
    OK(cudaHostGetDevicePointer(&device, host, 0));
    OK(cudaDeviceGetAttribute(&pitch, 11, 0));
    EXPECT(pitch, 2147483647);
}

static void launch_once(const char *cubin, const char *symbol) {
    float x[COUNT], y[COUNT];
    fill_saxpy(x, y);
    add_kernel(fat_binary(cubin, 20), &kernel, symbol);
    SaxpyParams params = {COUNT, 2, upload(x, sizeof x), upload(y, sizeof y)};
    OK(launch(&kernel, 1, 32, &params, sizeof params));
}

/* A Tesla cubin and its PTX, launched with more threads and then more blocks than a Tesla card takes. */
static void large(const char *cubin, const char *ptx) {
    char **both = fat_binary(cubin, 10), *text = ((char **)fat_binary(ptx, 10))[1];
    uint64_t first = ((uint64_t *)both[1])[1], second = ((uint64_t *)text)[1];
    text[16] = 1;
    both[1] = realloc(both[1], 16 + first + second);
    memcpy(both[1] + 16 + first, text + 16, second);
    ((uint64_t *)both[1])[1] += second;
    add_kernel(both, &kernel, "k");
    int sum = 0, *total = upload(&sum, 4);
    OK(launch(&kernel, 1, 1024, &total, 8));
    OK(launch(&kernel, 70000, 1, &total, 8));
    OK(cudaMemcpy(&sum, total, 4, DEVICE_TO_HOST));
    EXPECT(sum, 71024);
}

/* Python's bindings free memory after they have left its context. */
static void no_context(void) {
    void *context, *memory;
    OK(cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuMemAlloc_v2(&memory, 4) || cuCtxPopCurrent_v2(0));
    OK(cuMemFree_v2(memory));
    EXPECT(cuMemFree_v2(memory), 201);
}

int main(int count, char **words) {
    if (!strcmp(words[1], "forks")) forks();
    if (!strcmp(words[1], "blocking")) blocking();
    if (!strcmp(words[1], "attributes")) attributes();
    if (!strcmp(words[1], "mapping")) mapping();
    if (!strcmp(words[1], "launch")) launch_once(words[2], words[3]);
    if (!strcmp(words[1], "large")) large(words[2], words[3]);
    if (!strcmp(words[1], "no-context")) no_context();
    if (!strcmp(words[1], "touch")) *(volatile int *)upload(&count, 4) = 42;
    return 0;
}

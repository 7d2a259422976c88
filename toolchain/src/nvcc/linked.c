// Registers the device code that was linked from several objects. Each object's constructor calls a function of its own
// name, with a callback that registers its kernels and variables. Those functions are appended, as `UNIT(name)`.
#include <stdlib.h>

__asm__(".pushsection .nv_fatbin, \"a\"\n"
        ".balign 8\n"
        "warplift_linked_code: .incbin \"" FATBIN "\"\n"
        ".popsection");
extern const char warplift_linked_code[] __attribute__((visibility("hidden")));

__attribute__((section(".nvFatBinSegment"))) static struct {
    int magic, version;
    const void *code, *inputs;
} wrapper = {0x466243b1, 1, warplift_linked_code, 0};

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaUnregisterFatBinary(void **handle);

static void **handle;

static void unregister(void) { __cudaUnregisterFatBinary(handle); }

static void add(void (*register_unit)(void **)) {
    if (!handle) {
        handle = __cudaRegisterFatBinary(&wrapper);
        atexit(unregister);
    }
    register_unit(handle);
}

#define UNIT(name) \
    void name(void (*register_unit)(void **)) { add(register_unit); }

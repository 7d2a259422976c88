/* `ptx link` links units of PTX. `ptx choose` says which of a fat binary's two builds was loaded. */
#include "host.h"

int cuModuleLoadDataEx(void *, const void *, unsigned, int *, void **), cuLinkCreate_v2(unsigned, int *, void **, void *);
int cuLinkAddData_v2(void *, int, const void *, size_t, const char *, unsigned, int *, void **);
int cuLinkComplete(void *, void *, size_t *);

#define HEAD ".version 3.2\n.target sm_20\n.address_size 64\n"
static const char CALLER[] = HEAD ".extern .func (.param .b32 r) answer();\n"
    ".visible .entry store(.param .u64 out) { .reg .b32 v; .reg .b64 p; .param .b32 r;\n"
    "call (r), answer, (); ld.param.b32 v, [r]; ld.param.u64 p, [out]; st.global.b32 [p], v; }";
static const char CALLEE[] = HEAD ".visible .func (.param .b32 r) answer() { st.param.b32 [r], 42; ret; }";

static void link_units(void) {
    char log[200];
    int options[] = {5, 6}, result;
    void *values[] = {log, (void *)sizeof log}, *state, *cubin, *module, *kernel, *out;
    size_t size;
    EXPECT(cuModuleLoadDataEx(&module, HEAD ".entry k {\n  leave;\n}", 2, options, values) != 0, 1);
    EXPECT(strstr(log, "leave;") != NULL && (size_t)values[1] == strlen(log), 1);
    values[1] = (void *)sizeof log;
    OK(cuLinkCreate_v2(2, options, values, &state) || cuLinkAddData_v2(state, 1, CALLER, sizeof CALLER, 0, 0, 0, 0));
    EXPECT(cuLinkComplete(state, &cubin, &size) != 0 && strstr(log, "answer") != NULL, 1);
    OK(cuLinkAddData_v2(state, 1, CALLEE, sizeof CALLEE, 0, 0, 0, 0) || cuLinkComplete(state, &cubin, &size));
    OK(cuModuleLoadData(&module, cubin) || cuModuleGetFunction(&kernel, module, "store") || cuMemAlloc_v2(&out, 4));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){&out}, 0) || cuMemcpyDtoH_v2(&result, out, 4));
    EXPECT(result, 42);
}

static void choose(void) {
    struct Entry { uint16_t kind, version; uint32_t header_size; uint64_t size; uint32_t unused[3], arch; uint64_t more[6]; };
    struct { struct Entry entry; char text[128]; } ptx = {{1, 0x101, sizeof(struct Entry), 128, {0}, 20, {0, 1}},
                                                          HEAD ".entry other { exit; }"};
    struct { uint32_t magic; uint16_t version, header_size; uint64_t size; } *head;
    struct { int magic, version; void *data; } *wrapper = fat_binary(SAXPY, 20);
    size_t length = sizeof *head + (head = wrapper->data)->size;
    head = memcpy(malloc(length + sizeof ptx), head, length);
    memcpy((char *)head + length, &ptx, sizeof ptx);
    head->size += sizeof ptx;
    void *module, *kernel;
    OK(cuModuleLoadData(&module, head));
    puts(cuModuleGetFunction(&kernel, module, "other") ? "machine code" : "PTX");
}

int main(int argc, char **argv) {
    void *context;
    OK(cuInit(0) || cuCtxCreate_v2(&context, 0, 0));
    strcmp(argv[1], "link") ? choose() : link_units();
}

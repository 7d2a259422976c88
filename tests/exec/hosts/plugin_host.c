/* Opens a library that has a static runtime of its own and runs its `main`, twice. */
#include <dlfcn.h>

int main(int count, char **words) {
    for (int round = 0; round < 2 && count > 1; round++) {
        void *library = dlopen(words[1], RTLD_NOW);
        int (*run)(int) = library ? (int (*)(int))dlsym(library, "main") : 0;
        if (!run || run(1) || dlclose(library)) return 1;
    }
    return 0;
}

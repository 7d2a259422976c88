/* The first CUDA calls come from a thread with a stack of 64 KiB. */
#include <pthread.h>

#include "host.h"

static char saxpy;

static void *work(void *unused) {
    run_saxpy(&saxpy, 3);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t small;
    add_kernel(fat_binary(SAXPY, 20), &saxpy, "saxpy");
    OK(pthread_attr_init(&small));
    /* Some hosts' least is more. */
    pthread_attr_setstacksize(&small, 64 << 10);
    OK(pthread_create(&thread, &small, work, 0));
    return pthread_join(thread, 0);
}

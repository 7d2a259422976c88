/* User events, callbacks, order, profiling and threads. */
#include <pthread.h>

#include "host.h"

#define STATUS(event) ASK(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)

enum { THREADS = 4, LAUNCHES = 200 };
static cl_mem total;
static cl_kernel count;

static void CL_CALLBACK record(cl_event event, cl_int status, void *place) { *(int *)place = status; }

static void *open_gate(void *gate) {
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* A long chain waits behind one user event, which another thread sets after its release, while this one blocks. */
static void gated(void) {
    cl_event gate = MADE(clCreateUserEvent, context), first;
    cl_mem memory = buffer(4, NULL);
    int told = 99;
    OK(clEnqueueFillBuffer(queue, memory, &(int){-1}, 4, 0, 4, 1, &gate, &first));
    for (int i = 1; i <= 20000; i++) OK(clEnqueueFillBuffer(queue, memory, &i, 4, 0, 4, NO_EVENTS));
    OK(clSetEventCallback(first, CL_COMPLETE, record, &told));
    EXPECT(STATUS(first) > CL_RUNNING && told == 99, 1);
    OK(clReleaseEvent(gate));
    pthread_t thread;
    pthread_create(&thread, NULL, open_gate, gate);
    EXPECT(word(memory, 0), 20000);
    pthread_join(thread, NULL);
    EXPECT(told, CL_COMPLETE);
}

static void out_of_order(void) {
    cl_command_queue loose = MADE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = MADE(clCreateUserEvent, context), held, free, after;
    cl_mem memory = buffer(12, (int[]){0, 0, 0});
    int told = 99, one = 1;
    OK(clEnqueueFillBuffer(loose, memory, &one, 4, 0, 4, 1, &gate, &held));
    OK(clEnqueueFillBuffer(loose, memory, &one, 4, 4, 4, 0, NULL, &free));
    OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS));
    OK(clEnqueueFillBuffer(loose, memory, &one, 4, 8, 4, 0, NULL, &after));
    OK(clWaitForEvents(1, &free));
    EXPECT(STATUS(after) > CL_RUNNING, 1);
    /* A failure passes to the commands that list the event, and to no others. */
    OK(clSetEventCallback(held, CL_COMPLETE, record, &told));
    OK(clSetUserEventStatus(gate, -1000));
    OK(clFinish(loose));
    EXPECT(STATUS(held) < 0 && told == STATUS(held), 1);
    for (int i = 0; i < 3; i++) EXPECT(word(memory, i), i > 0);
}

static void *launch_many(void *unused) {
    cl_command_queue own = MADE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    cl_ulong last_end = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        cl_event event;
        cl_ulong times[4];
        OK(clEnqueueNDRangeKernel(own, count, 1, NULL, SIZES(40), NULL, 0, NULL, &event));
        OK(clWaitForEvents(1, &event));
        for (int j = 0; j < 4; j++) times[j] = ASK(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED + j);
        EXPECT(times[0] <= times[1] && times[1] <= times[2] && times[2] < times[3] && last_end <= times[2], 1);
        last_end = times[3];
        OK(clReleaseEvent(event));
        OK(clReleaseMemObject(buffer(64, NULL)));
    }
    OK(clReleaseCommandQueue(own));
    return NULL;
}

int main(void) {
    start();
    gated();
    out_of_order();
    total = buffer(4, &(int){0});
    count = built(from_source("kernel void count(global int *total) { atomic_inc(total); }"), NULL, "count");
    SET(count, 0, total);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, launch_many, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    EXPECT(word(total, 0), THREADS * LAUNCHES * 40);
}

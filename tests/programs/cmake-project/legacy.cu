static __global__ void show() { printf("%d\n", ANSWER); }

void show_answer() { show<<<1, 1>>>(); }

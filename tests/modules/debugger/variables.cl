// Variables of each of OpenCL's kinds, for the debugger's tests.
typedef struct { int count; float4 place; } Point;
constant int primes[3] = {2, 3, 5};

float doubled(local float *from, int i) {
    return 2 * from[i];
}

kernel void k(global float *out, local float *spare, constant int *scale) {
    local int tile[2][8];
    int i = get_global_id(0), pair[2] = {i, 7}, *second = pair + 1;
    uchar8 bytes = (uchar8)(i);
    Point point = {3, (float4)(1, 2, 3, 4)};
    tile[1][i] = 10 * i;
    spare[i] = 0.5f * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = doubled(spare, i) + sin(point.place.x) + primes[i % 3] + *scale + *second + bytes.s7;
}

// Each line prints itself if it is false. The expected values follow from the OpenCL 1.2 specification.
#define CHECK(...) if (!(__VA_ARGS__)) printf("line %d: %s\n", __LINE__, #__VA_ARGS__)
#define NEAR(a, b) (fabs((a) - (b)) <= 2e-6f * fabs(b))
// Hides a constant from the compiler, so that the device does the work.
#define V(x) ({ volatile __typeof__(x) hidden = (x); hidden; })

__constant int table[] = {3, 1, 4, 1, 5};
__attribute__((noinline)) float twice(float x) { return x + x; }
inline float mixed(float x) {
#define STEP x = sin(x) + cos(x) * tan(x);
    STEP STEP STEP STEP
    return x;
}
int third(__constant int *values) { return values[2]; }
kernel void store(global int *place, int value) { *place = value; }

kernel void language(global int *out, constant int *given) {
    uint lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    CHECK(lane == 0);
    CHECK(twice(V(1.5f)) == 3 && twice(V(2.0f)) == 4);
    CHECK(mixed(V(0.0f)) == 0 && mixed(V(0x1p-20f)) == 0x1p-16f);
    CHECK(third(V(1) ? given : table) == 30 && third(V(0) ? given : table) == 4);
    store(out, 7);
    CHECK(out[0] == 7);
    CHECK(__OPENCL_VERSION__ == 120 && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__);
}

kernel void integers(void) {
    CHECK(abs(V((char)-128)) == 128 && abs_diff(V(INT_MIN), INT_MAX) == UINT_MAX);
    CHECK(all(add_sat(V((char2)(100, -100)), (char2)(100, -100)) == (char2)(127, -128)));
    CHECK(sub_sat(V(1ul), 2ul) == 0 && sub_sat(V(LONG_MAX), -1l) == LONG_MAX);
    CHECK(hadd(V(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && rhadd(V(UINT_MAX), UINT_MAX - 1) == UINT_MAX);
    CHECK(clz(V((uchar)1)) == 7 && clz(V(0l)) == 64 && popcount(V((short)-1)) == 16);
    CHECK(mul_hi(V(-1l), 1l) == -1 && mul_hi(V(ULONG_MAX), ULONG_MAX) == ULONG_MAX - 1 && mad_hi(V(1u << 31), 4u, 5u) == 7);
    CHECK(mad_sat(V(LONG_MIN), 2l, LONG_MAX) == LONG_MIN && mad_sat(V(LONG_MAX), 2l, LONG_MIN) == LONG_MAX - 1);
    CHECK(mad_sat(V((uchar)16), (uchar)15, (uchar)16) == 255 && mad_sat(V((short)-3), (short)4, (short)2) == -10);
    CHECK(rotate(V((uchar)0x81), (uchar)9) == 3 && rotate(V(1l), -1l) == LONG_MIN);
    CHECK(rotate(V(0x80000001u), V(33u)) == 3 && rotate(V(1), V(-1)) == INT_MIN && rotate(V(5), V(32)) == 5);
    CHECK(rotate(V(0x8000000000000001ul), V(65ul)) == 3 && rotate(V(1l), V(-1l)) == LONG_MIN);
    CHECK(upsample(V((char)-1), (uchar)2) == -254 && mul24(V(-3), 5) == -15 && mad24(V(3u), 5u, 1u) == 16);
    CHECK(mul24(get_num_groups(0), get_local_size(0)) == 1 && mad24(get_num_groups(0), -2, 5) == 3);
    CHECK(mad24(V(3u), 5u, -1) == 14 && mad24(V(-3l), 5, 1) == -14 && mad24(V(3ul), 5ul, 1ul) == 16);
    CHECK(V(5l) % V(-2l) == 1 && V(5l) % V(1l << 40) == 5);
    CHECK(all(clamp(V((int3)(-5, 2, 9)), 0, 4) == (int3)(0, 2, 4)) && max(V(1ul), 2ul) == 2);
    CHECK(all(select(V((int2)(1, 2)), (int2)(3, 4), (uint2)(1, 1u << 31)) == (int2)(1, 4)) && select(V(1), 2, 1) == 2);
    CHECK(bitselect(V(1.0f), -2.0f, -0.0f) == -1 && any(V((short4)(0, 1, -1, 0))) && !all(V((short2)(-1, 1))));
    CHECK(all(shuffle2(V((float2)(1, 2)), (float2)(3, 4), V((uint4)(3, 0, 6, 1))) == (float4)(4, 1, 3, 2)));
    CHECK(all(shuffle(V((char4)(5, 6, 7, 8)), V((uchar2)(7, 0))) == (char2)(8, 5)));
}

kernel void conversions(global half *halves) {
    CHECK(all(convert_uchar4_sat_rte(V((float4)(-1, 2.5f, 300, NAN))) == (uchar4)(0, 2, 255, 0)));
    CHECK(convert_int_rtn(V(-0.5f)) == -1 && convert_long_sat_rtp(V(1e30)) == LONG_MAX && convert_int(V(-1.9f)) == -1);
    CHECK(convert_char_sat(V(200u)) == 127 && convert_ulong_sat(V(-1)) == 0 && convert_short(V(65537l)) == 1);
    CHECK(convert_float_rtz(V(0x1ffffff)) == 0x1fffffe && convert_float_rtp(V(0x1000001ul)) == 0x1000002);
    CHECK(convert_float_rtn(V(-1 - 0x1p-40)) == -1 - 0x1p-23f && convert_double_rtz(V(ULONG_MAX)) == 0x1.fffffffffffffp63);
    vstore_half4_rtp(V((float4)(1 + 0x1p-20f, -1 - 0x1p-20f, 0x1p-30f, 65505)), 0, halves);
    CHECK(all(vload_half4(0, halves) == (float4)(1 + 0x1p-10f, -1, 0x1p-24f, INFINITY)));
    vstore_half(V(1 + 0x1p-11 + 0x1p-40), 0, halves), vstore_half_rtz(V(1e9f), 1, halves), vstore_half_rtn(V(-1e-9), 2, halves);
    CHECK(all(vload_half3(0, halves) == (float3)(1 + 0x1p-10f, 65504, -0x1p-24f)));
    vstorea_half3(V((float3)(1, 2, 3)), 1, halves);
    CHECK(vload_half(4, halves) == 1 && vloada_half3(1, halves).z == 3);
    short values[7] = {0};
    vstore3(V((short3)(4, 5, 6)), 1, values);
    CHECK(all(vload2(1, values + 1) == (short2)(4, 5)) && vload4(0, table + V(1)).w == 5);
}

kernel void reals(void) {
    float second;
    int power;
    CHECK(NEAR(native_sin(V(1.0f)), 0.84147098f) && NEAR(native_exp(V(1.0f)), M_E_F) && NEAR(native_powr(V(2.0f), 3), 8.0f));
    CHECK(NEAR(native_log(V(100.0f)), 4.6051702f) && NEAR(native_tan(V(1.0f)), 1.5574077f) && NEAR(half_cos(V(1e4f)), -0.95215537f));
    CHECK(fract(V(-0x1p-30f), &second) == 0x1.fffffep-1f && second == -1 && frexp(V(12.0), &power) == 0.75 && power == 4);
    CHECK(remquo(V(7.0f), -2.0f, &power) == -1 && power == -4 && ilogb(V(NAN)) == FP_ILOGBNAN && isnan(nan(V(1u))));
    CHECK(NEAR(lgamma_r(V(-0.5f), &power), 1.2655121f) && power == -1 && NEAR(sincos(V(1.0f), &second), 0.84147098f));
    CHECK(rootn(V(-27.0), 3) == -3 && pown(V(-2.0f), V(-3)) == -0.125f && isnan(powr(V(0.0f), 0)) && tanpi(V(0.5f)) == INFINITY);
    CHECK(atan2pi(V(1.0f), -1) == 0.75f && acospi(V(-1.0)) == 1 && maxmag(V(-3.0f), 2) == -3);
    CHECK(all(exp2(V((float16)3)) == 8) && all(ldexp(V((double3)3), 2) == 12) && all(isless(V((double2)(1, 3)), 2) == (long2)(-1, 0)));
    CHECK(signbit(V(-0.0f)) == 1 && !isnormal(V(0x1p-140f)) && sign(V(NAN)) == 0 && NEAR(degrees(V(M_PI_F)), 180.0f));
    CHECK(smoothstep(0.0f, 4.0f, V((float2)1)).y == 0.15625f && mix(V(2.0f), 4.0f, 0.25f) == 2.5f && step(1.0f, V(1.0f)) == 1);
    CHECK(length(V((float2)(0x3p100f, 0x4p100f))) == 0x5p100f && distance(V((double2)(0x3p-600, 0)), (double2)(0, 0x4p-600)) == 0x5p-600);
    CHECK(NEAR(normalize(V((float3)(0, 0x3p-140f, 0x4p-140f))).z, 0.8f) && normalize(V((float2)(5, -INFINITY))).y == -1);
    CHECK(all(cross(V((float4)(1, 2, 3, 9)), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)) && dot(V((float3)2), (float3)3) == 18);
}

// A work-group of 40.
kernel void together(global int *numbers, global ulong *total, local int *copy) {
    local uint count, most;
    size_t id = get_local_id(0);
    numbers[id] = id, count = most = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    event_t event = async_work_group_strided_copy(copy, numbers, 20, 2, 0);
    wait_group_events(1, &event);
    CHECK(copy[id / 2] == (id & ~1));
    atomic_inc(&count), atomic_max(&most, id), atom_add(total, 1ul << 32);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    CHECK(count == 40 && most == 39 && *total == 40ul << 32);
    CHECK(atomic_cmpxchg(numbers + id, id, 5) == id && atomic_sub(numbers + id, 7) == 5 && numbers[id] == -2);
}

kernel void place(void) {
    if (get_group_id(0) == 1 && get_local_id(1) == 2) {
        printf("%u dimensions, at %v2hlu of %v2hlu\n", get_work_dim(), (uint2)(get_global_id(0), get_global_id(1)),
               (uint2)(get_global_size(0), get_global_size(1)));
        CHECK(get_global_id(V(3)) == 0 && get_local_size(V(3)) == 1 && get_global_id(V(0)) == get_global_offset(0) + 1);
    }
}

kernel void printing(void) {
    CHECK(printf("%ld %.1v3hlf %#v2hhx %5s|%c%%\n", -1l << 40, (float3)(1, 2.5f, -3), (uchar2)(10, 255), "ab", 'z') == 0);
}

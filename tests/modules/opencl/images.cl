// The expected values follow from sections 8.2 and 8.3 of the OpenCL 1.2 specification.
#define CHECK(...) if (!(__VA_ARGS__)) printf("line %d: %s\n", __LINE__, #__VA_ARGS__)

constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t blend = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void sample(read_only image2d_t flat, sampler_t wrap, read_only image3d_t cube, read_only image1d_array_t pairs) {
    CHECK(all(read_imagef(flat, (int2)(1, 0)) == (float4)(2, 0, 0, 1)) && all(get_image_dim(flat) == 2));
    CHECK(all(read_imagef(flat, border, (int2)(2, 0)) == (float4)(0, 0, 0, 1)));
    CHECK(read_imagef(flat, mirror, (float2)(1.25f, -0.75f)).x == 8);
    CHECK(read_imagef(flat, blend, (float2)(0.75f, 1)).x == 3.125f && read_imagef(flat, blend, (float2)(9, -9)).x == 2);
    CHECK(read_imagef(flat, wrap, (float2)(0, 1.25f)).x == 1.5f);
    CHECK(read_imagef(cube, blend, (float4)(1, 1, 1, 0)).x == 4.5f && get_image_depth(cube) == 2);
    CHECK(all(read_imagei(pairs, border, (int2)(1, 7)) == (int4)(-7, 8, 0, 1)) && get_image_array_size(pairs) == 2);
    CHECK(get_image_channel_order(pairs) == CLK_RG && get_image_channel_data_type(pairs) == CLK_SIGNED_INT16);
}

kernel void paint(write_only image2d_t colours, write_only image1d_t small) {
    write_imagef(colours, (int2)(0, 1), (float4)(-1, 0.5f, 2, 0.2f));
    write_imagei(small, 1, (int4)(300, -300, 9, 9));
}

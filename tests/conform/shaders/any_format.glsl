// Moves texels between `values` and the one resource of three that `scalar` picks. None of them
// names a format.
#version 450
#pragma stages compute
#ifdef LOAD
#extension GL_EXT_shader_image_load_formatted : require
#endif
layout(local_size_x = 16) in;

#ifdef IN_BUFFER
#define AT int(i)
#else
#define AT ivec2(i, 0)
#endif

#if defined(FETCH)
#define RESOURCE(prefix) prefix##samplerBuffer
#elif defined(IN_BUFFER)
#define RESOURCE(prefix) ACCESS prefix##imageBuffer
#else
#define RESOURCE(prefix) ACCESS prefix##image2D
#endif

layout(set = 0, binding = 0, std430) buffer Values { uvec4 values[]; };
#if defined(FETCH)
layout(set = 0, binding = 1) uniform samplerBuffer floats;
#elif defined(IN_BUFFER)
layout(set = 0, binding = 1) uniform ACCESS imageBuffer floats;
#else
layout(set = 0, binding = 1) uniform ACCESS image2D floats;
#endif
layout(set = 0, binding = 2) uniform RESOURCE(i) ints;
layout(set = 0, binding = 3) uniform RESOURCE(u) uints;
layout(push_constant) uniform Choice { uint scalar; }; // an rhi_scalar

#ifdef FETCH
#define READ texelFetch
#else
#define READ imageLoad
#endif

void main() {
    uint i = gl_LocalInvocationIndex;
#ifdef STORE
    if (scalar == 1u)
        imageStore(floats, AT, uintBitsToFloat(values[i]));
    else if (scalar == 2u)
        imageStore(ints, AT, ivec4(values[i]));
    else
        imageStore(uints, AT, values[i]);
#else
    if (scalar == 1u)
        values[i] = floatBitsToUint(READ(floats, AT));
    else if (scalar == 2u)
        values[i] = uvec4(READ(ints, AT));
    else
        values[i] = READ(uints, AT);
#endif
}

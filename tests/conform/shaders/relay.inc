// Churns 128 x 128 words into the reverse order, so that what one step writes last the next reads
// first. The FROM_ and TO_ macros choose the kinds of resource.
#include "churn.inc"

layout(push_constant) uniform Work { uint rounds; };

#if defined(FROM_TEXTURE)
layout(set = 0, binding = 0) uniform usampler2D source;
#define LOAD(i) texelFetch(source, ivec2((i) % 128u, (i) / 128u), 0).x
#elif defined(FROM_UNIFORM)
layout(set = 0, binding = 0) uniform Source { uvec4 source[4096]; };
uint pick(uvec4 four, uint i) {
    return i == 0u ? four.x : i == 1u ? four.y : i == 2u ? four.z : four.w;
}
#define LOAD(i) pick(source[(i) / 4u], (i) % 4u)
#elif !defined(FROM_VERTICES)
layout(set = 0, binding = 0, std430) readonly buffer Source { uint source[]; };
#define LOAD(i) source[i]
#endif

#if defined(TO_TEXTURE)
layout(set = 0, binding = 1, r32ui) uniform writeonly uimage2D dest;
#define STORE(i, word) imageStore(dest, ivec2((i) % 128u, (i) / 128u), uvec4(word))
#elif defined(TO_TARGET)
#define STORE(i, word) color = uvec4(word)
#elif !defined(VERTEX)
layout(set = 0, binding = 1, std430) buffer Dest { uint dest[]; };
#define STORE(i, word) dest[i] = word
#endif

// The stages of raw_rays.c's pipeline, which do what trace.glsl does.
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require
#extension GL_GOOGLE_include_directive : require
#include "ray_records.glsl"

#if defined(RGEN)
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Rays { Ray all[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Hits { Hit all[]; };
layout(push_constant) uniform Addresses {
    Rays rays;
    Hits hits;
    uvec2 scene;
};
layout(location = 0) rayPayloadEXT Hit hit;

void main() {
    Ray ray = rays.all[gl_LaunchIDEXT.x];
    traceRayEXT(accelerationStructureEXT(scene), gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, ray.origin.xyz,
                ray.origin.w, ray.direction.xyz, ray.direction.w, 0);
    hits.all[gl_LaunchIDEXT.x] = hit;
}
#elif defined(RMISS)
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    hit = MISS;
}
#else
layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

void main() {
    hit = Hit(gl_HitTEXT, gl_PrimitiveID, weights);
}
#endif

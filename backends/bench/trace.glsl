#version 460
#pragma stages compute
#extension GL_EXT_ray_query : require
#include "ray_records.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1, std430) readonly buffer Rays { Ray rays[]; };
layout(binding = 2, std430) buffer Hits { Hit hits[]; };

void main() {
    Ray ray = rays[gl_GlobalInvocationID.x];
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, ray.origin.xyz, ray.origin.w,
                          ray.direction.xyz, ray.direction.w);
    rayQueryProceedEXT(query);
    Hit hit = MISS;
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
        hit = Hit(rayQueryGetIntersectionTEXT(query, true),
                  rayQueryGetIntersectionPrimitiveIndexEXT(query, true),
                  rayQueryGetIntersectionBarycentricsEXT(query, true));
    hits[gl_GlobalInvocationID.x] = hit;
}

#version 460
#pragma stages vertex fragment

#ifdef VERTEX
// An rhi_ray_instance.
struct Instance {
    mat3x4 rows;
    uint mesh, custom_index, mask, flags;
};

layout(push_constant) uniform Camera { mat4 to_clip; } camera;
layout(set = 0, binding = 1, std430) readonly buffer Instances { Instance instances[]; };
layout(location = 0) in vec3 corner;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 own_position;
layout(location = 2) flat out vec3 normal;
layout(location = 3) flat out vec4 paint; // and whether it has holes

void main() {
    Instance instance = instances[gl_InstanceIndex];
    own_position = corner;
    position = vec4(corner, 1.0) * instance.rows;
    vec3 outwards = corner * vec3(equal(ivec3(gl_VertexIndex / 12), ivec3(0, 1, 2)));
    normal = normalize(vec4(outwards, 0.0) * instance.rows);
    vec3 hue = 0.62 + 0.38 * cos(0.63 * gl_InstanceIndex + vec3(0.0, -2.1, 2.1));
    paint = vec4(gl_InstanceIndex == 0 ? vec3(0.86, 0.84, 0.8) : hue, float(instance.flags != 0u));
    gl_Position = camera.to_clip * vec4(position, 1.0);
}
#else
#extension GL_EXT_ray_query : require

layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 own_position;
layout(location = 2) flat in vec3 normal;
layout(location = 3) flat in vec4 paint;
layout(location = 0) out vec4 result;

const vec3 TO_SUN = normalize(vec3(-0.6, 1.0, -0.35));
const int RAYS = 4;

bool is_hole(vec3 own) {
    return length(fract(2.0 * own.xz) - 0.5) < 0.36;
}

// Any hit will do. Only cut-outs come back as candidates.
bool is_blocked(vec3 from, vec3 towards) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xff, from, 0.0, towards, 100.0);
    for (int i = 0; i < 8 && rayQueryProceedEXT(query); i++) {
        vec3 own = rayQueryGetIntersectionObjectRayOriginEXT(query, false) +
                   rayQueryGetIntersectionObjectRayDirectionEXT(query, false) * rayQueryGetIntersectionTEXT(query, false);
        if (!is_hole(own))
            rayQueryConfirmIntersectionEXT(query);
    }
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    if (paint.a > 0.0 && is_hole(own_position))
        discard;
    // Rays to a few points of the sun's disc soften a shadow as it gets further from its caster.
    float facing = max(dot(normal, TO_SUN), 0.0), light = 0.0;
    for (int i = 0; i < RAYS && facing > 0.0; i++) {
        float turn = 0.4 + 6.2831853 * i / RAYS;
        if (!is_blocked(position + 0.002 * normal, TO_SUN + 0.012 * vec3(cos(turn), 0.0, sin(turn))))
            light += facing / RAYS;
    }
    result = vec4(paint.rgb * (vec3(0.36, 0.39, 0.48) + 0.08 * normal.y + light * vec3(0.72, 0.67, 0.55)), 1.0);
}
#endif

// Traces the rays of one buffer into the hits of another. cases/ray_world.h has the same structs.
#extension GL_EXT_ray_query : require

struct Ray {
    vec4 origin, direction; // and the interval's ends
    uint flags, mask, spare[2];
};

struct Hit {
    vec4 position; // in the world, from the mesh's space; and the distance
    vec2 weights;
    uint found, is_front;
    uint instance, custom_index, geometry, primitive;
};

layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1, std430) readonly buffer Rays { Ray rays[]; };
layout(set = 0, binding = 2, std430) buffer Hits { Hit hits[]; };

// A cut-out keeps the half of each triangle that is nearer to its second vertex than to its third.
void walk(rayQueryEXT query, accelerationStructureEXT through, Ray ray) {
    rayQueryInitializeEXT(query, through, ray.flags, ray.mask, ray.origin.xyz, ray.origin.w,
                          ray.direction.xyz, ray.direction.w);
    for (int i = 0; i < 4096; i++) {
        if (!rayQueryProceedEXT(query))
            break;
        vec2 weights = rayQueryGetIntersectionBarycentricsEXT(query, false);
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT &&
            weights.x > weights.y)
            rayQueryConfirmIntersectionEXT(query);
    }
}

Hit hit_of(rayQueryEXT query) {
    Hit hit = Hit(vec4(0.0), vec2(0.0), 0u, 0u, 0u, 0u, 0u, 0u);
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT) {
        float t = rayQueryGetIntersectionTEXT(query, true);
        vec3 own = rayQueryGetIntersectionObjectRayOriginEXT(query, true) +
                   t * rayQueryGetIntersectionObjectRayDirectionEXT(query, true);
        hit.position = vec4(rayQueryGetIntersectionObjectToWorldEXT(query, true) * vec4(own, 1.0), t);
        hit.weights = rayQueryGetIntersectionBarycentricsEXT(query, true);
        hit.found = 1u;
        hit.is_front = uint(rayQueryGetIntersectionFrontFaceEXT(query, true));
        hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, true);
        hit.custom_index = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
        hit.geometry = rayQueryGetIntersectionGeometryIndexEXT(query, true);
        hit.primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    }
    return hit;
}

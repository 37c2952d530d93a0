// One ray query on the RHI's own tree. ray_queries.c puts the scenes' buffers, row_at() and
// rhi/src/rays/layout.glsl before this, and links a copy of it for each query variable. Each
// function named query_ stands for the SPIR-V instruction of that name, and takes its operands.

const uint RAY_OPAQUE = 1u, RAY_NO_OPAQUE = 2u, RAY_FIRST_HIT = 4u;
const uint RAY_CULL_BACK = 16u, RAY_CULL_FRONT = 32u;
const uint RAY_CULL_OPAQUE = 64u, RAY_CULL_NO_OPAQUE = 128u, RAY_SKIP_TRIANGLES = 256u;

const uint LEAVE_INSTANCE = 0xffffffffu;
// Ends the walk of a scene that was used wrongly, and so may have cycles.
const uint MAX_STEPS = 1u << 22;
// Threads that are at a leaf wait this many nodes for the others, and then test theirs together.
const uint NODES_PER_STEP = 4u;
// Covers the rounding of a box's distances (Ize, "Robust BVH Ray Traversal", 2013).
const float BOX_SLACK = 1.000002;

uint ray_flags, ray_mask;
vec3 world_origin, world_direction;
float t_min, t_max;

// The ray in the space of the level that is being walked.
vec3 origin, reciprocal;
vec3 shear;
uint main_axis, instance, instance_flags;

uint next, depth;
uint stack[STACK_SIZE];

// Rows; a committed triangle of 0 means that there is no hit.
uint candidate_triangle, committed_triangle, committed_instance;
float candidate_t;
vec2 candidate_weights, committed_weights;
bool candidate_is_front, committed_is_front;

void push(const uint reference) {
    stack[min(depth, STACK_SIZE - 1u)] = reference;
    depth = min(depth + 1u, STACK_SIZE);
}

void pop() {
    next = 0u;
    if (depth > 0u)
        next = stack[--depth];
}

vec3 main_axis_last(const vec3 v) {
    return mix(mix(v, v.zxy, bvec3(main_axis == 1u)), v.yzx, bvec3(main_axis == 0u));
}

void aim(const vec3 from, const vec3 direction) {
    origin = from;
    reciprocal = 1.0 / mix(direction, vec3(1e-24), lessThan(abs(direction), vec3(1e-24)));
}

mat4x3 transform_at(const uint row) {
    return transpose(mat3x4(uintBitsToFloat(row_at(row)), uintBitsToFloat(row_at(row + 1u)),
                            uintBitsToFloat(row_at(row + 2u))));
}

// Where the ray enters the box and where it leaves. An empty box is left before it is entered.
vec2 cross_box(const uvec3 low, const uvec3 high) {
    bvec3 backwards = lessThan(reciprocal, vec3(0.0));
    vec3 a = (uintBitsToFloat(low) - origin) * reciprocal, b = (uintBitsToFloat(high) - origin) * reciprocal;
    vec3 enters = mix(a, b, backwards), leaves = mix(b, a, backwards);
    return vec2(max(max(enters.x, enters.y), max(enters.z, t_min)),
                min(min(leaves.x, leaves.y), min(leaves.z, t_max)) * BOX_SLACK);
}

void visit_node() {
    uvec4 a = row_at(next), b = row_at(next + 1u), c = row_at(next + 2u), d = row_at(next + 3u);
    vec2 first = cross_box(a.xyz, b.xyz), second = cross_box(c.xyz, d.xyz);
    bool hits_first = first.x <= first.y, hits_second = second.x <= second.y;
    bool swaps = hits_second && (!hits_first || second.x < first.x);
    next = swaps ? b.w : a.w;
    if (hits_first && hits_second)
        push(swaps ? a.w : b.w);
    else if (!hits_first && !hits_second)
        pop();
}

void enter_instance() {
    uint row = next & ROW_MASK;
    uvec4 info = row_at(row + INSTANCE_INFO);
    if ((info.y >> 24 & ray_mask) == 0u || info.x == 0u) {
        pop();
    } else {
        mat4x3 to_object = transform_at(row + INSTANCE_TO_OBJECT);
        vec3 direction = to_object * vec4(world_direction, 0.0), size = abs(direction);
        aim(to_object * vec4(world_origin, 1.0), direction);
        main_axis = size.x > max(size.y, size.z) ? 0u : size.y > size.z ? 1u : 2u;
        direction = main_axis_last(direction);
        shear = vec3(-direction.xy, 1.0) / direction.z;
        instance = row;
        instance_flags = info.z;
        if (depth > 0u)
            push(LEAVE_INSTANCE);
        next = info.x;
    }
}

// Into the space where the ray runs along z from the origin, with z not yet scaled.
vec3 to_ray_space(const uvec3 vertex) {
    precise vec3 v = main_axis_last(uintBitsToFloat(vertex) - origin);
    precise vec2 across = fma(shear.xy, v.zz, v.xy);
    return vec3(across, v.z);
}

void query_ConfirmIntersection() {
    t_max = candidate_t;
    committed_triangle = candidate_triangle;
    committed_instance = instance;
    committed_weights = candidate_weights;
    committed_is_front = candidate_is_front;
    if ((ray_flags & RAY_FIRST_HIT) != 0u)
        next = depth = 0u;
}

// After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. The triangles on both
// sides of an edge compare the same two products, and both take a tie, so no ray passes between
// them. Gives whether the shader must decide on a hit.
bool visit_triangle() {
    uint row = next & ROW_MASK;
    uvec4 last = row_at(row + 2u);
    vec3 a = to_ray_space(row_at(row).xyz), b = to_ray_space(row_at(row + 1u).xyz), c = to_ray_space(last.xyz);
    pop();
    precise vec3 left = vec3(c.x * b.y, a.x * c.y, b.x * a.y), right = vec3(c.y * b.x, a.y * c.x, b.y * a.x);
    bool asks = false;
    if (any(lessThan(left, right)) != any(greaterThan(left, right))) {
        precise vec3 weights = left - right;
        float sum = weights.x + weights.y + weights.z;
        weights /= sum;
        float t = dot(weights, vec3(a.z, b.z, c.z)) * shear.z;
        bool is_front = (sum > 0.0 == shear.z > 0.0) != ((instance_flags & INSTANCE_CLOCKWISE_FRONT) != 0u);
        bool is_opaque = (ray_flags & (RAY_OPAQUE | RAY_NO_OPAQUE)) != 0u ? (ray_flags & RAY_OPAQUE) != 0u
                         : (instance_flags & (INSTANCE_OPAQUE | INSTANCE_CUT_OUT)) != 0u
                             ? (instance_flags & INSTANCE_OPAQUE) != 0u
                             : last.w == 0u;
        uint culled_by = is_opaque ? RAY_CULL_OPAQUE : RAY_CULL_NO_OPAQUE;
        if ((instance_flags & INSTANCE_TWO_SIDED) == 0u)
            culled_by |= is_front ? RAY_CULL_FRONT : RAY_CULL_BACK;
        if (t > t_min && t < t_max && (ray_flags & culled_by) == 0u) {
            candidate_t = t;
            candidate_triangle = row;
            candidate_weights = weights.yz;
            candidate_is_front = is_front;
            asks = !is_opaque;
            if (is_opaque)
                query_ConfirmIntersection();
        }
    }
    return asks;
}

void query_Initialize(const uint scene_number, const uint flags, const uint mask, const vec3 from,
                      const float nearest, const vec3 direction, const float farthest) {
    scene = scene_number;
    ray_flags = flags;
    ray_mask = mask;
    world_origin = from;
    world_direction = direction;
    t_min = nearest;
    t_max = farthest;
    aim(from, direction);
    shear = vec3(0.0);
    main_axis = instance = instance_flags = depth = 0u;
    candidate_triangle = committed_triangle = committed_instance = 0u;
    candidate_t = 0.0;
    candidate_weights = committed_weights = vec2(0.0);
    candidate_is_front = committed_is_front = false;
    next = row_at(0u).x;
    if (!is_finite(from) || !is_finite(direction) || (flags & RAY_SKIP_TRIANGLES) != 0u)
        next = 0u;
}

bool query_Proceed() {
    bool asks = false;
    for (uint steps = 0u; steps < MAX_STEPS && next != 0u && !asks; steps++) {
        for (uint i = 0u; i < NODES_PER_STEP && is_node(next); i++)
            visit_node();
        if (next == LEAVE_INSTANCE) {
            aim(world_origin, world_direction);
            pop();
        } else if (next >= KIND_INSTANCE) {
            enter_instance();
        } else if (next >= KIND_TRIANGLE) {
            asks = visit_triangle();
        }
    }
    return asks;
}

void query_Terminate() {
    next = depth = 0u;
}

// Scenes hold only triangles, so no candidate is ever a box.
void query_GenerateIntersection(const float t) {}
bool query_GetIntersectionCandidateAABBOpaque() { return false; }

float query_GetRayTMin() { return t_min; }
uint query_GetRayFlags() { return ray_flags; }
vec3 query_GetWorldRayOrigin() { return world_origin; }
vec3 query_GetWorldRayDirection() { return world_direction; }

// `which` is 0 for the candidate, and 1 for the committed hit.
uint triangle_of(const uint which) { return which != 0u ? committed_triangle : candidate_triangle; }
uint instance_of(const uint which) { return which != 0u ? committed_instance : instance; }

uint query_GetIntersectionType(const uint which) { return uint(which != 0u && committed_triangle != 0u); }
float query_GetIntersectionT(const uint which) { return which != 0u ? t_max : candidate_t; }
uint query_GetIntersectionPrimitiveIndex(const uint which) { return row_at(triangle_of(which)).w; }
uint query_GetIntersectionGeometryIndex(const uint which) { return row_at(triangle_of(which) + 1u).w; }
uint query_GetIntersectionInstanceId(const uint which) { return row_at(instance_of(which) + INSTANCE_INFO).w; }
uint query_GetIntersectionInstanceShaderBindingTableRecordOffset(const uint which) { return 0u; }

uint query_GetIntersectionInstanceCustomIndex(const uint which) {
    return row_at(instance_of(which) + INSTANCE_INFO).y & 0xffffffu;
}

vec2 query_GetIntersectionBarycentrics(const uint which) {
    return which != 0u ? committed_weights : candidate_weights;
}

bool query_GetIntersectionFrontFace(const uint which) {
    return which != 0u ? committed_is_front : candidate_is_front;
}

mat4x3 query_GetIntersectionObjectToWorld(const uint which) {
    return transform_at(instance_of(which) + INSTANCE_TO_WORLD);
}

mat4x3 query_GetIntersectionWorldToObject(const uint which) {
    return transform_at(instance_of(which) + INSTANCE_TO_OBJECT);
}

vec3 query_GetIntersectionObjectRayOrigin(const uint which) {
    return query_GetIntersectionWorldToObject(which) * vec4(world_origin, 1.0);
}

vec3 query_GetIntersectionObjectRayDirection(const uint which) {
    return query_GetIntersectionWorldToObject(which) * vec4(world_direction, 0.0);
}

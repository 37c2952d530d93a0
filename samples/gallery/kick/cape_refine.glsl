// Makes the cape's vertices: a bicubic B-spline whose control points are the simulated particles.
#version 450
#pragma stages compute

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Sizes {
    ivec2 grid;     // columns and rows of particles
    int refinement; // cells of the mesh along one cell of the grid
} sizes;

struct Vertex { // ln_vertex
    vec4 position, normal, tangent;
};
layout(set = 0, binding = 0, std430) readonly buffer Grid {
    vec4 particles[];
};
layout(set = 0, binding = 1, std430) writeonly buffer Mesh {
    Vertex vertices[];
};

vec3 particle(ivec2 at) {
    return particles[at.y * sizes.grid.x + at.x].xyz;
}

// The grid goes straight on past its edges, which makes the surface reach them.
vec3 control_point(ivec2 at) {
    ivec2 edge = clamp(at, ivec2(0), sizes.grid - 1), inner = 2 * edge - at;
    return 4.0 * particle(edge) - 2.0 * particle(ivec2(inner.x, edge.y)) -
           2.0 * particle(ivec2(edge.x, inner.y)) + particle(inner);
}

vec4 weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t) / 6.0;
}

vec4 slopes(float t) {
    float s = 1.0 - t;
    return vec4(-s * s, t * (3.0 * t - 4.0), s * (4.0 - 3.0 * s), t * t) / 2.0;
}

void main() {
    ivec2 id = ivec2(gl_GlobalInvocationID.xy), count = (sizes.grid - 1) * sizes.refinement + 1;
    if (id.x >= count.x || id.y >= count.y)
        return;
    vec2 place = vec2(id) / float(sizes.refinement);
    ivec2 cell = min(ivec2(place), sizes.grid - 2);
    vec2 t = place - vec2(cell);

    mat4x3 rows, row_slopes;
    for (int y = 0; y < 4; y++) {
        ivec2 at = cell + ivec2(0, y - 1);
        mat4x3 points = mat4x3(control_point(at - ivec2(1, 0)), control_point(at),
                               control_point(at + ivec2(1, 0)), control_point(at + ivec2(2, 0)));
        rows[y] = points * weights(t.x);
        row_slopes[y] = points * slopes(t.x);
    }
    vec3 across = row_slopes * weights(t.y), down = rows * slopes(t.y);
    vertices[id.y * count.x + id.x] =
        Vertex(vec4(rows * weights(t.y), 1.0), vec4(normalize(cross(down, across)), 0.0),
               vec4(normalize(across), 1.0));
}

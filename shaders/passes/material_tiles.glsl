// Lists, for each run of draws with one material, the tiles in which its triangles show.
#version 450
#pragma stages compute
#include "gpu_types.h"
#include "math.glsl"

// Each thread looks at four pixels.
layout(local_size_x = 16, local_size_y = 16) in;

layout(set = 0, binding = 0) uniform usampler2D id_buffer;
layout(set = 0, binding = 1) uniform sampler2D depth_buffer;
// Four words a run: the workgroup counts of its dispatch, tiles first, and its first triangle.
layout(set = 0, binding = 2, std430) buffer Runs {
    uint runs[];
};
layout(set = 0, binding = 3, std430) writeonly buffer Tiles {
    uint tiles[];
};

layout(push_constant) uniform Constants {
    uvec2 size;
    uint run_count, tile_count;
} constants;

shared uint present[LN_MAX_MATERIAL_RUNS / 32u];

uint run_of(uint id) {
    uint low = 0u, high = constants.run_count;
    LOOP do {
        uint middle = (low + high) >> 1;
        bool reached = runs[4u * middle + 3u] <= id;
        low = reached ? middle : low;
        high = reached ? high : middle;
    } while (high - low > 1u);
    return low;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < LN_MAX_MATERIAL_RUNS / 32u) {
        present[thread] = 0u;
    }
    barrier();
    uint previous = 0xffffffffu;
    LOOP for (uint i = 0u; i < 4u; i++) {
        uvec2 pixel = min(gl_GlobalInvocationID.xy * 2u + uvec2(i & 1u, i >> 1), constants.size - 1u);
        uint id = texelFetch(id_buffer, ivec2(pixel), 0).r;
        if (texelFetch(depth_buffer, ivec2(pixel), 0).r > 0.0 && id != previous) {
            uint run = run_of(id);
            atomicOr(present[run >> 5], 1u << (run & 31u));
            previous = id;
        }
    }
    barrier();
    LOOP for (uint run = thread; run < constants.run_count; run += 256u) {
        if ((present[run >> 5] >> (run & 31u) & 1u) != 0u) {
            uint place = atomicAdd(runs[4u * run], 1u);
            tiles[run * constants.tile_count + place] = gl_WorkGroupID.x | gl_WorkGroupID.y << 16;
        }
    }
}

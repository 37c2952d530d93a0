// Puts changed instances in their slots. One dispatch is far quicker than a copy for each.
#version 450
#pragma stages compute

layout(local_size_x = 128) in;

// Each change is a row that starts with its slot, and then the rows of its record.
layout(set = 0, binding = 0, std430) readonly buffer Changes {
    uvec4 changes[];
};
layout(set = 0, binding = 1, std430) writeonly buffer Records {
    uvec4 records[];
};

layout(push_constant) uniform Constants {
    uint count, rows; // of each record
} constants;

void main() {
    uint change = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (change < constants.count) {
        uint start = change * (constants.rows + 1u);
        records[changes[start].x * constants.rows + row] = changes[start + 1u + row];
    }
}

// The source of version2.lsp, which has a row in each of the package's tables.
#version 450
#pragma stages compute
layout(local_size_x_id = 4) in;
layout(constant_id = 9) const float GAIN = 0.5;
layout(set = 0, binding = 0) buffer Results { vec4 values[]; } results;
layout(set = 1, binding = 1) uniform texture2D layers[2];
layout(set = 2, binding = 5) uniform sampler nearest;

void main() {
    results.values[gl_NumWorkGroups.x] = GAIN * textureLod(sampler2D(layers[1], nearest), vec2(0), 0);
}

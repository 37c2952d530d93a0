// One pipeline for every draw. A record's two spare numbers are its material's slot, and the
// channel that the other variants' pipelines leave unwritten.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#pragma stages vertex fragment

#ifdef VERTEX
struct Constants { vec4 to_x, to_y, color, bias; };
layout(set = 0, binding = 0, std430) readonly buffer Batch { Constants records[]; };
layout(location = 0) in vec3 corner; // x, y and the shape's shade
layout(location = 0) flat out vec4 color;
layout(location = 1) flat out ivec2 slot_and_channel;

void main() {
    Constants constants = records[gl_InstanceIndex];
    vec4 point = vec4(corner.xy, 0.0, 1.0);
    gl_Position = vec4(dot(constants.to_x, point), dot(constants.to_y, point), 0.0, 1.0);
    color = constants.color + constants.bias + corner.z;
    slot_and_channel = ivec2(constants.to_x.z, constants.to_y.z);
}
#else
layout(set = 1, binding = 0, std430) readonly buffer Material { vec4 tint; } materials[];
layout(location = 0) flat in vec4 color;
layout(location = 1) flat in ivec2 slot_and_channel;
layout(location = 0) out vec4 result;

void main() {
    vec4 written = vec4(notEqual(ivec4(0, 1, 2, 3), slot_and_channel.yyyy));
    result = (color + materials[nonuniformEXT(slot_and_channel.x)].tint) * written / 255.0;
}
#endif

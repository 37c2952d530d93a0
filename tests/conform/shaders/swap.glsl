// Swaps two words of a buffer.
#version 450
#pragma stages compute
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, std430) buffer Words { uint words[]; };
layout(push_constant) uniform Places { uint first, second; };

void main() {
    uint word = words[first];
    words[first] = words[second];
    words[second] = word;
}

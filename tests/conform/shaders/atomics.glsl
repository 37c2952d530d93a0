// Folds a list of words into totals with each atomic operation.
#version 450
#pragma stages compute
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) readonly buffer Words { uint words[]; };
layout(set = 0, binding = 1, std430) buffer Totals {
    uint sum, least, most, all_bits, any_bits, parity, ticket, swapped;
    uint tickets_seen[];
};

void main() {
    uint word = words[gl_GlobalInvocationID.x];
    atomicAdd(sum, word);
    atomicMin(least, word);
    atomicMax(most, word);
    atomicAnd(all_bits, word | 0xf0f0u);
    atomicOr(any_bits, word & 0xff00ffu);
    atomicXor(parity, word);
    atomicAdd(tickets_seen[atomicAdd(ticket, 1u)], 1u);
    atomicCompSwap(swapped, 0u, 77u);
}

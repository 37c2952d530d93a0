// Appends a record of all that is bound.
#version 450
#pragma stages compute
#include "witness.inc"
layout(local_size_x = 1) in;

void main() {
    uint count = record_count.x;
    record_count.x = count + 1u;
    for (uint i = 0u; i < 10u; i++)
        records[12u * count + i] = observe(i);
}

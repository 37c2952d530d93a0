// Work that takes as long as it is told to, and whose result the CPU can check: ref_churn in C.
uint churn(uint value, uint rounds) {
    for (uint i = 0u; i < rounds; i++)
        value = value * 1664525u + 1013904223u;
    return value;
}

/* LLVM's bitstream, in which DXIL is written, as a flat list of entries. */
#ifndef RHI_D3D12_BITCODE_H
#define RHI_D3D12_BITCODE_H

#include <rhi/backend.h>

/* An entry is a code, a count and that many operands. Any code but these two is a record's. */
#define BITCODE_ENTER (UINT64_MAX - 1) /* a block, whose id is the operand */
#define BITCODE_END UINT64_MAX

/* Starts as zeros but for the host. Its owner frees `words`. */
typedef struct bitcode {
    const rhi_host *host;
    uint64_t *words;
    size_t count, capacity;
    bool lacks_memory; /* and so has dropped words */
} bitcode;

void rhi_d3d12_bitcode_add(bitcode *list, uint64_t word);

/* False if the bytes are malformed, or memory runs out. */
bool rhi_d3d12_bitcode_read(rhi_bytes bytes, bitcode *list);

/* Returns the size in bytes. `out` holds that many zeros, or is null to measure them. */
size_t rhi_d3d12_bitcode_write(const bitcode *list, uint8_t *out);

#endif

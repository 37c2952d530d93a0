/* Faults of a port's shader compiler in subgroup operations, planted in the SPIR-V. */
#include <stdlib.h>
#include <string.h>

#include "wrapper.h"

enum {
    HEADER_WORDS = 5,
    OP_SHUFFLE_UP = 347,
    OP_SHUFFLE_DOWN = 348,
    OP_ADD = 349,
    OP_QUAD_BROADCAST = 365,
    OP_QUAD_SWAP = 366,
    INCLUSIVE_SCAN = 1,
    EXCLUSIVE_SCAN = 2,
};

static rhi_backend next;

static void mistake_instruction(uint32_t *at) {
    uint32_t op = at[0] & 0xffff;
    if (PLANTED(scans_are_inclusive) && op == OP_ADD && at[4] == EXCLUSIVE_SCAN)
        at[4] = INCLUSIVE_SCAN;
    if (PLANTED(shuffles_go_down) && op == OP_SHUFFLE_UP)
        at[0] = at[0] - op + OP_SHUFFLE_DOWN;
    if (PLANTED(quad_swaps_broadcast) && op == OP_QUAD_SWAP)
        at[0] = at[0] - op + OP_QUAD_BROADCAST;
}

static rhi_result compute_pipeline_create(rhi_be_device *device, const rhi_be_shader *given,
                                          const rhi_compute_pipeline_desc *desc,
                                          rhi_be_pipeline **pipeline) {
    rhi_be_shader shader = *given;
    rhi_bytes *code = &shader.code[RHI_STAGE_COMPUTE];
    uint32_t *words = malloc(code->size);
    if (!words)
        return RHI_ERROR_OUT_OF_MEMORY;
    code->data = memcpy(words, code->data, code->size);
    for (size_t i = HEADER_WORDS; i < code->size / sizeof *words; i += words[i] >> 16)
        mistake_instruction(words + i);
    rhi_result result = next.compute_pipeline_create(device, &shader, desc, pipeline);
    free(words);
    return result;
}

void fault_wrap_subgroups(rhi_backend *table) {
    next = *table;
    table->compute_pipeline_create = compute_pipeline_create;
}

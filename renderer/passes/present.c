// Hands a finished picture to a target that a compute shader can't write, or to a part of one.
#include "passes/passes.h"

typedef struct present_pass {
    ln_program program;
    ln_resource picture;
    rhi_rect viewport;
} present_pass;

static void record_present(ln_recorder *recorder, const void *data) {
    const present_pass *pass = data;
    rhi_binding picture = ln_sampled(recorder, pass->picture, RHI_FILTER_NEAREST);
    const uint32_t corner[] = {pass->viewport.x, pass->viewport.y};
    ln_set_viewport(recorder, pass->viewport);
    ln_set_pipeline(recorder, (ln_draw_state){.program = (uint8_t)pass->program});
    ln_bind(recorder, 0, &picture, 1);
    ln_push(recorder, corner, sizeof corner);
    ln_draw_fullscreen(recorder);
}

void ln_add_present(ln_graph *graph, ln_resource picture, ln_resource target, rhi_rect viewport) {
    ln_target_desc desc = ln_graph_desc(graph, target);
    bool encodes = desc.format != rhi_format_without_srgb(desc.format);
    present_pass pass = {encodes ? LN_PROGRAM_present_srgb : LN_PROGRAM_present, picture, viewport};
    ln_graph_add(graph, &(ln_pass){.name = "output",
                                   .record = record_present,
                                   .data = RHI_BYTES(pass),
                                   .reads = {picture},
                                   .colors = {target},
                                   .covers_all = viewport.width == desc.width &&
                                                 viewport.height == desc.height});
}

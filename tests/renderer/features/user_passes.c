#include "user_passes.h"

#include "add.glsl.h"
#include "paint.glsl.h"
#include "probe.glsl.h"
#include "tint.glsl.h"

typedef struct kernel {
    rhi_shader shader;
    rhi_pipeline pipeline;
} kernel;

static struct {
    kernel probe, tint, add;
    rhi_shader paint;
    rhi_pipeline paint_color, paint_motion, paint_depth;
    rhi_buffer probed[PROBES];
} gpu;

static kernel create_kernel(const char *label, rhi_bytes package) {
    kernel k;
    OK(rhi_shader_create(fixture.device, &(rhi_shader_desc){label, package}, &k.shader));
    OK(rhi_compute_pipeline_create(fixture.device, &(rhi_compute_pipeline_desc){.shader = k.shader},
                                   &k.pipeline));
    return k;
}

static rhi_pipeline create_paint(rhi_format format, bool with_depth) {
    rhi_graphics_pipeline_desc desc = {.shader = gpu.paint, .colors = {{.format = format}}};
    if (with_depth) {
        desc.depth_format = RHI_FORMAT_D32_FLOAT;
        desc.depth = (rhi_depth_state){.compare = RHI_COMPARE_ALWAYS, .write = true};
    }
    rhi_pipeline pipeline;
    OK(rhi_graphics_pipeline_create(fixture.device, &desc, &pipeline));
    return pipeline;
}

rhi_buffer create_storage(rhi_bytes data) {
    rhi_buffer buffer;
    OK(rhi_buffer_create(fixture.device,
                         &(rhi_buffer_desc){.usage = RHI_BUFFER_STORAGE, .data = data}, &buffer));
    return buffer;
}

void create_user_pipelines(void) {
    static const ln_vec4 zeros[SIDE * SIDE];
    gpu.probe = create_kernel("probe", RHI_BYTES(probe_package));
    gpu.tint = create_kernel("tint", RHI_BYTES(tint_package));
    gpu.add = create_kernel("add", RHI_BYTES(add_package));
    OK(rhi_shader_create(fixture.device, &(rhi_shader_desc){"paint", RHI_BYTES(paint_package)},
                         &gpu.paint));
    gpu.paint_color = create_paint(LN_COLOR_FORMAT, false);
    gpu.paint_motion = create_paint(LN_MOTION_FORMAT, false);
    gpu.paint_depth = create_paint(LN_COLOR_FORMAT, true);
    for (int i = 0; i < PROBES; i++)
        gpu.probed[i] = create_storage(RHI_BYTES(zeros));
}

void destroy_user_pipelines(void) {
    const kernel all[] = {gpu.probe,
                          gpu.tint,
                          gpu.add,
                          {gpu.paint, gpu.paint_color},
                          {.pipeline = gpu.paint_motion},
                          {.pipeline = gpu.paint_depth}};
    for (uint32_t i = 0; i < COUNT(all); i++) {
        rhi_pipeline_destroy(fixture.device, all[i].pipeline);
        rhi_shader_destroy(fixture.device, all[i].shader);
    }
    for (int i = 0; i < PROBES; i++)
        rhi_buffer_destroy(fixture.device, gpu.probed[i]);
}

ln_resource *texture_in(ln_view_textures *textures, view_texture which) {
    ln_resource *all[] = {&textures->color, &textures->depth, &textures->normals,
                          &textures->motion};
    return all[which];
}

// ---- Compute ----

typedef struct dispatch {
    kernel kernel;
    uint32_t width, height;
    ln_resource sampled;  // binding 0, if there is one
    ln_resource bound[3]; // by binding
} dispatch;

static void record_dispatch(ln_recorder *recorder, const void *data) {
    const dispatch *pass = data;
    rhi_binding bindings[COUNT(pass->bound)];
    for (uint32_t i = 0; i < COUNT(bindings); i++)
        bindings[i] = ln_binding_of(recorder, pass->bound[i]);
    if (pass->sampled)
        bindings[0] = ln_sampled(recorder, pass->sampled, RHI_FILTER_NEAREST);
    rhi_cmd_set_pipeline(ln_recorder_list(recorder), pass->kernel.pipeline);
    ln_bind_group(recorder, pass->kernel.shader, 0, bindings, COUNT(bindings));
    rhi_cmd_dispatch(ln_recorder_list(recorder), pass->width, pass->height, 1);
}

static void add_probe(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                      void *user) {
    probe *wanted = user;
    wanted->view = *view;
    ln_resource texels = ln_graph_import_buffer(graph, gpu.probed[wanted->slot + view->index]);
    dispatch data = {
        gpu.probe, view->width, view->height, *texture_in(textures, wanted->texture), {0, texels}};
    ln_graph_add(graph, &(ln_pass){.name = "probe",
                                   .record = record_dispatch,
                                   .data = RHI_BYTES(data),
                                   .reads = {data.sampled},
                                   .writes = {texels}});
}

ln_hook probe_hook(ln_hook_point point, probe *user) {
    return (ln_hook){.point = point, .add_passes = add_probe, .user = user};
}

ln_vec4 probed(uint32_t slot, int column, int row) {
    ln_vec4 texel;
    OK(rhi_buffer_read(fixture.device, gpu.probed[slot],
                       (uint64_t)(row * SIDE + column) * sizeof texel, &texel, sizeof texel));
    return texel;
}

void add_tint(ln_graph *graph, ln_resource color, ln_vec3 tint) {
    ln_color factor = with_alpha(tint, 1);
    ln_resource uniforms = ln_graph_upload(graph, "tint", RHI_BYTES(factor), RHI_BUFFER_UNIFORM);
    dispatch data = {gpu.tint, SIDE, SIDE, .bound = {color, uniforms}};
    ln_graph_add(graph, &(ln_pass){.name = "tint",
                                   .record = record_dispatch,
                                   .data = RHI_BYTES(data),
                                   .reads = {uniforms},
                                   .writes = {color}});
}

void add_sum(ln_graph *graph, ln_resource first, ln_resource second, ln_resource sums,
             uint32_t count) {
    dispatch data = {gpu.add, count, 1, .bound = {first, second, sums}};
    ln_graph_add(graph, &(ln_pass){.name = "sum",
                                   .record = record_dispatch,
                                   .data = RHI_BYTES(data),
                                   .reads = {first, second},
                                   .writes = {sums}});
}

void submit_sum(rhi_buffer first, rhi_buffer second, rhi_buffer sums, uint32_t count) {
    rhi_bind_group group;
    rhi_bind_group_desc desc = {
        .shader = gpu.add.shader,
        .bindings = {{.buffer = first}, {.buffer = second}, {.buffer = sums}}};
    OK(rhi_bind_group_create(fixture.device, &desc, &group));
    rhi_list *list;
    OK(rhi_list_begin(fixture.device, NULL, &list));
    rhi_cmd_buffer_barrier(list, sums, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, gpu.add.pipeline);
    rhi_cmd_set_bind_group(list, group, NULL, 0);
    rhi_cmd_dispatch(list, count, 1, 1);
    rhi_cmd_buffer_barrier(list, sums, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    OK(rhi_list_submit(list));
    rhi_bind_group_destroy(fixture.device, group);
}

// ---- Rendering ----

typedef struct paint_pass {
    paint how;
    rhi_pipeline pipeline;
} paint_pass;

static void record_paint(ln_recorder *recorder, const void *data) {
    const paint_pass *pass = data;
    rhi_list *list = ln_recorder_list(recorder);
    rhi_cmd_set_pipeline(list, pass->pipeline);
    rhi_cmd_set_scissor(list, &pass->how.area);
    rhi_cmd_push_constants(list, 0, &pass->how, offsetof(paint, area));
    rhi_cmd_draw(list, 3, 1, 0, 0);
}

void add_paint(ln_graph *graph, ln_resource color, rhi_format format, ln_resource depth,
               paint how) {
    paint_pass data = {how, format == LN_MOTION_FORMAT ? gpu.paint_motion : gpu.paint_color};
    data.pipeline = depth ? gpu.paint_depth : data.pipeline;
    ln_graph_add(graph, &(ln_pass){.name = "paint",
                                   .record = record_paint,
                                   .data = RHI_BYTES(data),
                                   .colors = {color},
                                   .depth = depth});
}

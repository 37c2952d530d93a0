#include "canvas.h"

static void begin_pass(canvas *c, rhi_load load, bool read_only_depth) {
    rhi_pass_desc pass = {
        .label = "canvas",
        .colors = {{.texture = c->color, .load = load, .resolve = c->resolved}},
        .depth = {.texture = c->depth,
                  .load = load,
                  .clear_depth = c->desc.clear_depth,
                  .clear_stencil = c->desc.clear_stencil,
                  .read_only = read_only_depth},
    };
    rgba_to_floats(c->desc.clear, pass.colors[0].clear);
    rhi_cmd_begin_pass(c->list, &pass);
}

canvas canvas_begin(kit *t, canvas_desc desc) {
    desc.width = desc.width ? desc.width : CANVAS_WIDTH;
    desc.height = desc.height ? desc.height : CANVAS_HEIGHT;
    desc.format = desc.format ? desc.format : RHI_FORMAT_RGBA8_UNORM;
    canvas c = {.t = t,
                .desc = desc,
                .list = desc.list ? desc.list : kit_list(t, RHI_QUEUE_GRAPHICS),
                .whole = {0, 0, desc.width, desc.height},
                .expected = kit_image(t, desc.width, desc.height, desc.clear)};
    rhi_texture_desc target = {
        .label = "canvas", .format = desc.format, .width = desc.width, .height = desc.height};
    if (desc.sample_count > 1 && ref_widest_format(desc.format) == RHI_FORMAT_RGBA32_FLOAT)
        c.resolved = kit_target(t, c.list, target);
    target.sample_count = desc.sample_count;
    c.color = kit_target(t, c.list, target);
    target.label = "canvas depth";
    target.format = desc.depth_format;
    if (desc.depth_format)
        c.depth = kit_target(t, c.list, target);
    begin_pass(&c, RHI_LOAD_CLEAR, false);
    return c;
}

void canvas_resume(canvas *c, bool read_only_depth) {
    rhi_cmd_texture_barrier(c->list, c->color, RHI_STATE_COLOR_TARGET, RHI_STATE_COLOR_TARGET);
    if (c->resolved.id)
        rhi_cmd_texture_barrier(c->list, c->resolved, RHI_STATE_COLOR_TARGET,
                                RHI_STATE_COLOR_TARGET);
    begin_pass(c, RHI_LOAD_KEEP, read_only_depth);
}

void canvas_next_pass(canvas *c) {
    rhi_cmd_end_pass(c->list);
    if (c->depth.id)
        rhi_cmd_texture_barrier(c->list, c->depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_WRITE);
    canvas_resume(c, false);
}

rhi_pipeline canvas_use(canvas *c, const char *program, const rhi_graphics_pipeline_desc *desc) {
    rhi_graphics_pipeline_desc full = {0};
    if (desc)
        full = *desc;
    full.label = program;
    full.shader = kit_shader(c->t, program);
    full.colors[0].format = c->desc.format;
    full.depth_format = c->desc.depth_format;
    full.sample_count = c->desc.sample_count;
    if (strncmp(program, "mesh", 4) == 0) {
        full.attributes[0] = (rhi_vertex_attribute){.format = RHI_FORMAT_RGBA32_FLOAT};
        full.attributes[1] = (rhi_vertex_attribute){.format = RHI_FORMAT_RGBA32_FLOAT,
                                                    .offset = offsetof(ref_vertex, color)};
    }
    rhi_pipeline pipeline = kit_pipeline(c->t, &full);
    rhi_cmd_set_pipeline(c->list, pipeline);
    return pipeline;
}

void canvas_bind(canvas *c, const char *program, rhi_bind_group_desc *desc) {
    desc->label = program;
    desc->shader = kit_shader(c->t, program);
    rhi_cmd_set_bind_group(c->list, kit_group(c->t, desc), NULL, 0);
}

rect_constants canvas_rect_constants(rhi_rect whole, rhi_rect rect, rgba color, double depth) {
    rect_constants constants = {
        .box = {(float)(2.0 * rect.x / whole.width - 1),
                (float)(1 - 2.0 * (rect.y + rect.height) / whole.height),
                (float)(2.0 * (rect.x + rect.width) / whole.width - 1),
                (float)(1 - 2.0 * rect.y / whole.height)},
        .depth = {(float)depth, (float)depth},
    };
    rgba_to_floats(color, constants.color);
    return constants;
}

void canvas_draw_constants(rhi_list *list, const rect_constants *constants) {
    rhi_cmd_push_constants(list, 0, constants, sizeof *constants);
    rhi_cmd_draw(list, 6, 1, 0, 0);
}

void canvas_rect(canvas *c, rhi_rect rect, rgba color, double depth) {
    rect_constants constants = canvas_rect_constants(c->whole, rect, color, depth);
    canvas_draw_constants(c->list, &constants);
}

void canvas_paint(canvas *c, rhi_rect rect, rgba color, double depth) {
    canvas_rect(c, rect, color, depth);
    image_fill(&c->expected, rect, color);
}

ref_vertex canvas_vertex(const canvas *c, double x, double y, rgba color) {
    ref_vertex vertex = {.position = {(float)(2 * x / c->whole.width - 1),
                                      (float)(1 - 2 * y / c->whole.height), 0.5f, 1}};
    rgba_to_floats(color, vertex.color);
    return vertex;
}

void canvas_draw_vertices(canvas *c, const ref_vertex *vertices, uint32_t count) {
    rhi_buffer buffer = kit_upload_buffer(c->t, vertices, count * sizeof *vertices);
    rhi_cmd_set_vertex_buffer(c->list, 0, buffer, 0);
    rhi_cmd_draw(c->list, count, 1, 0, 0);
}

void canvas_finish(canvas *c) {
    rhi_cmd_end_pass(c->list);
    kit_run(c->t, c->list);
    c->list = NULL;
}

static rhi_texture_region shown(const canvas *c) {
    return (rhi_texture_region){.texture = c->resolved.id ? c->resolved : c->color};
}

void canvas_check(canvas *c) {
    canvas_finish(c);
    kit_check_texture(c->t, shown(c), RHI_STATE_COLOR_TARGET, &c->expected);
}

void canvas_check_within(canvas *c, tolerance allowed) {
    canvas_finish(c);
    image actual = kit_read_image(c->t, shown(c), RHI_STATE_COLOR_TARGET);
    kit_check_image(c->t, &actual, &c->expected, allowed);
}

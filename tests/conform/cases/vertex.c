#include "grid.h"

static void instances(kit *t) {
    grid *g = grid_begin(t, true, NULL);
    grid_draw(g, (rhi_draw_args){30, 7, 0, 0});
    canvas_check(&g->canvas);
}

static void bases(kit *t) {
    grid *g = grid_begin(t, t->variant, NULL);
    grid_draw(g, (rhi_draw_args){9, 2, 12, 0});
    grid_draw(g, (rhi_draw_args){9, 3, 0, 5});
    grid_draw(g, (rhi_draw_args){12, 4, 60, 17});
    grid_draw(g, (rhi_draw_args){3, 1, 0, 0});
    canvas_check(&g->canvas);
}

static void indexed_bases(kit *t) {
    grid *g = grid_begin(t, t->variant, NULL);
    grid_draw_indexed(g, (rhi_draw_indexed_args){9, 1, 6, 0, 0});
    grid_draw_indexed(g, (rhi_draw_indexed_args){9, 2, 60, 15, 3});
    grid_draw_indexed(g, (rhi_draw_indexed_args){12, 3, 0, -30, 11});
    grid_draw(g, (rhi_draw_args){6, 1, 3, 20});
    canvas_check(&g->canvas);
}

static void nothing_to_draw(kit *t) {
    grid *g = grid_begin(t, false, NULL);
    grid_draw(g, (rhi_draw_args){0, 3, 0, 0});
    grid_draw(g, (rhi_draw_args){9, 0, 0, 0});
    grid_draw_indexed(g, (rhi_draw_indexed_args){9, 0, 0, 0, 0});
    grid_draw(g, (rhi_draw_args){8, 1, 0, 9}); /* Two vertices are left over. */
    canvas_check(&g->canvas);
}

static void short_indices(kit *t) {
    grid *g = grid_begin(t, true, NULL);
    uint16_t indices[1 + GRID_VERTICES] = {0};
    for (uint32_t i = 0; i < GRID_VERTICES; i++)
        indices[1 + i] = (uint16_t)g->indices[i];
    rhi_cmd_set_index_buffer(g->canvas.list, kit_device_buffer(t, indices, sizeof indices), 2,
                             RHI_INDEX_UINT16);
    grid_draw_indexed(g, (rhi_draw_indexed_args){15, 2, 9, 0, 0});
    canvas_check(&g->canvas);
}

static void long_indices(kit *t) {
    grid *g = grid_begin(t, true, NULL);
    uint32_t indices[3 + GRID_VERTICES] = {0};
    for (uint32_t i = 0; i < GRID_VERTICES; i++)
        indices[3 + i] = g->indices[i] += 70000;
    rhi_cmd_set_index_buffer(g->canvas.list, kit_upload_buffer(t, indices, sizeof indices), 12,
                             RHI_INDEX_UINT32);
    grid_draw_indexed(g, (rhi_draw_indexed_args){15, 2, 9, -70000, 0});
    canvas_check(&g->canvas);
}

/* Noise, with `count` elements `stride` apart from `offset` on. */
static rhi_buffer spread_out(kit *t, const void *elements, size_t size, uint32_t count,
                             size_t offset, size_t stride) {
    uint8_t *bytes = kit_noise(t, offset + count * stride);
    for (uint32_t i = 0; i < count; i++)
        memcpy(bytes + offset + i * stride, (const uint8_t *)elements + i * size, size);
    return kit_device_buffer(t, bytes, offset + count * stride);
}

static void set_vertices(grid *g, uint32_t slot, size_t offset, size_t stride) {
    rhi_buffer buffer =
        spread_out(g->canvas.t, g->vertices, sizeof *g->vertices, GRID_VERTICES, offset, stride);
    rhi_cmd_set_vertex_buffer(g->canvas.list, slot, buffer, offset);
}

static void buffer_offset(kit *t) {
    grid *g = grid_begin(t, false, NULL);
    grid_draw(g, (rhi_draw_args){9, 1, 0, 0});
    for (uint32_t i = 0; i < GRID_VERTICES; i++)
        g->vertices[i].tag++;
    set_vertices(g, 0, 268, sizeof(grid_vertex));
    grid_draw(g, (rhi_draw_args){9, 1, 3, 2});
    canvas_check(&g->canvas);
}

static void slots_with_gaps(kit *t) {
    grid *g = grid_begin(t, false, NULL);
    rhi_graphics_pipeline_desc layout = grid_layout();
    for (uint32_t i = 0; i < 5; i++)
        layout.attributes[i].buffer = i < 3 ? 3 : 0;
    layout.vertex_buffers[3] = (rhi_vertex_buffer_layout){.stride = 20};
    layout.vertex_buffers[1] = (rhi_vertex_buffer_layout){.stride = 0};
    layout.vertex_buffers[0] = (rhi_vertex_buffer_layout){44, .per_instance = true};
    canvas_use(&g->canvas, "grid", &layout);
    set_vertices(g, 3, 0, 20);
    rhi_cmd_set_vertex_buffer(
        g->canvas.list, 0, spread_out(t, g->instances, sizeof *g->instances, CANVAS_HEIGHT, 8, 44),
        8);
    grid_draw(g, (rhi_draw_args){30, 5, 6, 1});
    canvas_check(&g->canvas);
}

static void stride_from_later_pipeline(kit *t) {
    grid *g = grid_begin(t, false, NULL);
    grid_draw(g, (rhi_draw_args){9, 1, 0, 0});
    set_vertices(g, 0, 0, t->variant);
    rhi_graphics_pipeline_desc layout = grid_layout();
    layout.vertex_buffers[0].stride = t->variant;
    canvas_use(&g->canvas, "grid", &layout);
    grid_draw(g, (rhi_draw_args){GRID_VERTICES, 2, 0, 4});
    canvas_check(&g->canvas);
}

/* Two attributes from each of the eight slots. */
static void most_attributes(kit *t) {
    enum {
        ROWS = 4,
        WORDS = 64
    };
    canvas c = canvas_begin(t, (canvas_desc){4, ROWS, .format = RHI_FORMAT_RGBA32_UINT});
    rhi_graphics_pipeline_desc layout = {0};
    for (uint32_t slot = 0; slot < RHI_MAX_VERTEX_BUFFERS; slot++) {
        uint32_t *words = kit_noise(t, WORDS * 4), stride = 2 + slot;
        rhi_cmd_set_vertex_buffer(c.list, slot, kit_device_buffer(t, words, WORDS * 4), 0);
        layout.vertex_buffers[slot] = (rhi_vertex_buffer_layout){4 * stride, true};
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t location = 15 - slot - 8 * i;
            layout.attributes[location] = (rhi_vertex_attribute){RHI_FORMAT_R32_UINT, 4 * i, slot};
            for (uint32_t row = 0; row < ROWS; row++)
                image_at(&c.expected, location / 4, row)->v[location % 4] = words[row * stride + i];
        }
    }
    canvas_use(&c, "attributes", &layout);
    rect_constants row = canvas_rect_constants(c.whole, (rhi_rect){0, 0, 4, 1}, BLACK, 0.5);
    rhi_cmd_push_constants(c.list, 0, &row, sizeof row);
    rhi_cmd_draw(c.list, 6, ROWS, 0, 0);
    canvas_check(&c);
}

static const kit_case cases[] = {
    {.name = "instances", instances},
    {.name = "bases-move-attributes", bases, false},
    {.name = "bases-reach-the-shader", bases, true},
    {.name = "indexed-bases-move-attributes", indexed_bases, false},
    {.name = "indexed-bases-reach-the-shader", indexed_bases, true},
    {.name = "zero-counts-and-leftovers", nothing_to_draw},
    {.name = "16-bit-indices-at-an-offset", short_indices},
    {.name = "32-bit-indices-at-an-offset", long_indices},
    {.name = "buffer-rebound-at-an-offset", buffer_offset},
    {.name = "slots-with-gaps", slots_with_gaps},
    {.name = "stride-comes-from-a-later-pipeline", stride_from_later_pipeline, 36},
    {.name = "largest-stride", stride_from_later_pipeline, RHI_MAX_VERTEX_STRIDE},
    {.name = "sixteen-attributes-from-eight-slots", most_attributes},
};

KIT_STAGE(vertex, "vertex and index buffers, instances and their numbering", cases);

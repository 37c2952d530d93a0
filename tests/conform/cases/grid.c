#include "grid.h"

rhi_graphics_pipeline_desc grid_layout(void) {
    return (rhi_graphics_pipeline_desc){
        .attributes = {{RHI_FORMAT_R32_FLOAT, offsetof(grid_vertex, x), 0},
                       {RHI_FORMAT_R32_FLOAT, offsetof(grid_vertex, drop), 0},
                       {RHI_FORMAT_R32_UINT, offsetof(grid_vertex, tag), 0},
                       {RHI_FORMAT_R32_FLOAT, offsetof(grid_instance, row), 1},
                       {RHI_FORMAT_R32_UINT, offsetof(grid_instance, tag), 1}},
        .vertex_buffers[1].per_instance = true};
}

grid *grid_begin(kit *t, bool ids, rhi_list *list) {
    grid *g = kit_allocate(t, sizeof *g);
    g->ids = ids;
    for (uint32_t i = 0; i < GRID_VERTICES; i++) {
        uint32_t column = i / 3, corner = i % 3;
        g->vertices[i] = (grid_vertex){(float)column + (corner == 2 ? 1.375f : 0),
                                       corner == 1 ? 1.375f : 0, kit_random(t)};
        g->indices[i] = 3 * (CANVAS_WIDTH - 1 - column) + corner;
    }
    for (uint32_t i = 0; i < CANVAS_HEIGHT; i++)
        g->instances[i] = (grid_instance){(float)i, kit_random(t)};

    g->canvas = canvas_begin(t, (canvas_desc){.format = RHI_FORMAT_RGBA32_UINT, .list = list});
    list = g->canvas.list;
    rhi_graphics_pipeline_desc layout = grid_layout();
    canvas_use(&g->canvas, ids ? "grid_ids" : "grid", &layout);
    rhi_cmd_set_vertex_buffer(list, 0, kit_device_buffer(t, g->vertices, sizeof g->vertices), 0);
    rhi_cmd_set_vertex_buffer(list, 1, kit_device_buffer(t, g->instances, sizeof g->instances), 0);
    rhi_cmd_set_index_buffer(list, kit_device_buffer(t, g->indices, sizeof g->indices), 0,
                             RHI_INDEX_UINT32);
    return g;
}

static void expect_triangle(grid *g, uint32_t vertex, uint32_t first_instance, uint32_t count) {
    for (uint32_t instance = first_instance; instance < first_instance + count; instance++)
        *image_at(&g->canvas.expected, vertex / 3, instance) =
            RGBA(g->vertices[vertex].tag, g->instances[instance].tag, g->ids ? vertex : 0,
                 g->ids ? instance : 0);
}

void grid_expect(grid *g, rhi_draw_args args) {
    for (uint32_t i = 0; i + 3 <= args.vertex_count; i += 3)
        expect_triangle(g, args.first_vertex + i, args.first_instance, args.instance_count);
}

void grid_expect_indexed(grid *g, rhi_draw_indexed_args args) {
    for (uint32_t i = 0; i + 3 <= args.index_count; i += 3)
        expect_triangle(g, g->indices[args.first_index + i] + (uint32_t)args.base_vertex,
                        args.first_instance, args.instance_count);
}

void grid_draw(grid *g, rhi_draw_args args) {
    rhi_cmd_draw(g->canvas.list, args.vertex_count, args.instance_count, args.first_vertex,
                 args.first_instance);
    grid_expect(g, args);
}

void grid_draw_indexed(grid *g, rhi_draw_indexed_args args) {
    rhi_cmd_draw_indexed(g->canvas.list, args.index_count, args.instance_count, args.first_index,
                         args.base_vertex, args.first_instance);
    grid_expect_indexed(g, args);
}

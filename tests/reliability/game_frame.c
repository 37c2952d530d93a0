#include "game_frame.h"

bool add_mirror_and_decal(ln_scene *scene, ln_view view, ln_error *error) {
    const ln_vec3 corners[] = {{0, 0, -1}, {0.2F, 0, -1}, {0, 0.2F, -1}};
    ln_node node = ln_node_create(
        scene, &(ln_node_desc){.transform = {view.position, .rotation = view.rotation}}, error);
    ln_mesh mesh =
        ln_mesh_create(scene, &(ln_mesh_desc){.vertex_count = 3, .positions = corners}, error);
    ln_material material = ln_material_create(
        scene, &(ln_material_desc){.shading = LN_SHADING_UNLIT, .mirror = 1}, error);
    ln_instance_desc mirror = {.node = node, .mesh = mesh, .material = material};
    return node.id && mesh.id && material.id && ln_instance_create(scene, &mirror, error).id &&
           ln_decal_create(scene, &(ln_decal_desc){.node = node, .size = {1, 1, 3}}, error).id;
}

/* They only touch their resources. */
static void add_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                       void *user) {
    (void)user;
    ln_resource uniforms = ln_graph_upload(graph, "view", RHI_BYTES(*view), RHI_BUFFER_UNIFORM);
    ln_resource buffer = ln_graph_create_buffer(graph, "scratch", 256, 0);
    ln_graph_add(graph, &(ln_pass){.name = "first", .reads = {uniforms}, .writes = {buffer}});
    ln_graph_add(graph, &(ln_pass){.name = "second",
                                   .reads = {buffer, textures->normals, textures->motion},
                                   .colors = {textures->color}});
}

void describe_game_frame(game_frame *frame, uint32_t width, uint32_t height, ln_draw_desc *draw) {
    static const ln_hook hook = {.point = LN_AFTER_OPAQUE, .add_passes = add_passes};
    *frame = (game_frame){.pick = {.x = width / 4, .y = height / 2}};
    for (uint32_t i = 0; i < 2; i++)
        frame->views[i] =
            (ln_view_desc){draw->moment.view, .viewport = {i * width / 2, 0, width / 2, height}};
    draw->views = frame->views;
    draw->view_count = 2;
    draw->hooks = &hook;
    draw->hook_count = 1;
    draw->picks = &frame->pick;
    draw->pick_count = 1;
}

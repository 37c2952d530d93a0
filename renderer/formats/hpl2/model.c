#include "formats/hpl2/model.h"

#include <string.h>

void ln_hpl_model_free(ln_hpl_model *model) {
    ln_array_free(&model->nodes);
    ln_string_map_free(&model->node_of_name);
    ln_array_free(&model->submeshes);
    ln_array_free(&model->animation.tracks);
    ln_arena_free(&model->arena);
    *model = (ln_hpl_model){0};
}

uint32_t ln_hpl_find_node(const ln_hpl_model *model, const char *name) {
    uint32_t node = LN_HPL_NONE;
    ln_string_map_get(&model->node_of_name, name, &node);
    return node;
}

void ln_hpl_decompose(mat4 matrix, vec3 translation, versor rotation, vec3 scale) {
    mat4 turn;
    glm_vec3_copy(matrix[3], translation);
    glm_decompose_rs(matrix, turn, scale);
    glm_mat4_quat(turn, rotation);
    if (!glm_vec4_isvalid(rotation))
        glm_quat_identity(rotation);
    glm_quat_normalize(rotation);
}

bool ln_hpl_add_node(ln_hpl_model *model, const char *name, uint32_t parent, mat4 local,
                     ln_error *error) {
    if (model->nodes.count == LN_HPL_MAX_NODES)
        return ln_fail_format(error, "more than %d nodes", LN_HPL_MAX_NODES);
    ln_hpl_node node = {.name = ln_arena_string(&model->arena, name), .parent = parent};
    glm_mat4_copy(local, node.local);
    if (parent == LN_HPL_NONE)
        glm_mat4_copy(local, node.world);
    else
        glm_mat4_mul(model->nodes.items[parent].world, local, node.world);
    glm_mat4_inv(node.world, node.inverse_bind);
    return (node.name && ln_array_push(&model->nodes, node) &&
            (ln_string_map_get(&model->node_of_name, name, NULL) ||
             ln_string_map_put(&model->node_of_name, name, model->nodes.count - 1))) ||
           ln_fail_memory(error);
}

bool ln_hpl_add_track(ln_hpl_model *model, const char *node_name, uint32_t key_count,
                      ln_hpl_track **track, ln_error *error) {
    if (model->animation.tracks.count == LN_HPL_MAX_NODES)
        return ln_fail_format(error, "more than %d animation tracks", LN_HPL_MAX_NODES);
    ln_hpl_track added = {
        .node_name = ln_arena_string(&model->arena, node_name),
        .key_count = key_count,
        .times = ln_arena_new(&model->arena, float, key_count),
        .translations = ln_arena_new(&model->arena, vec3, key_count),
        .rotations = ln_arena_new(&model->arena, versor, key_count),
    };
    if (!added.node_name || !added.times || !added.translations || !added.rotations ||
        !ln_array_push(&model->animation.tracks, added))
        return ln_fail_memory(error);
    *track = &model->animation.tracks.items[model->animation.tracks.count - 1];
    return true;
}

bool ln_hpl_allocate_weights(ln_hpl_model *model, ln_hpl_submesh *submesh, uint32_t vertex_count,
                             ln_error *error) {
    submesh->joints = ln_arena_alloc(&model->arena, vertex_count, sizeof *submesh->joints);
    submesh->weights = ln_arena_new(&model->arena, vec4, vertex_count);
    return (submesh->joints && submesh->weights) || ln_fail_memory(error);
}

void ln_hpl_add_weight(ln_hpl_submesh *submesh, uint32_t vertex, uint32_t node, float weight) {
    float *weights = submesh->weights[vertex];
    int lightest = 0;
    for (int i = 1; i < 4; i++)
        if (weights[i] < weights[lightest])
            lightest = i;
    if (weight > weights[lightest]) {
        weights[lightest] = weight;
        submesh->joints[vertex][lightest] = (uint16_t)node;
    }
}

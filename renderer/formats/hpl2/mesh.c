// Models into the scene: their meshes, and instances that stand still or play an animation.
#include "formats/hpl2/level.h"

#include <string.h>

static const ln_vertex_joints *joints_of(ln_hpl_level *level, const ln_hpl_submesh *submesh) {
    ln_vertex_joints *joints = ln_hpl_allocate(level, submesh->vertex_count, sizeof *joints);
    for (uint32_t i = 0; joints && i < submesh->vertex_count; i++) {
        memcpy(joints[i].joints, submesh->joints[i], sizeof joints[i].joints);
        memcpy(joints[i].weights, submesh->weights[i], sizeof joints[i].weights);
    }
    return joints;
}

static ln_hpl_part create_part(ln_hpl_asset *model, ln_hpl_submesh *submesh) {
    ln_hpl_level *level = model->level;
    ln_hpl_part part = {.material = ln_hpl_material(model, submesh->material, LN_HPL_ON_SURFACE)};
    const ln_material_desc *material = ln_material_get(level->scene, part.material);
    // The game's bitangent points down the image, and the scene's up.
    for (uint32_t i = 0; submesh->tangents && i < submesh->vertex_count; i++)
        submesh->tangents[i][3] = -submesh->tangents[i][3];
    ln_mesh_desc desc = {
        .name = submesh->name,
        .vertex_count = submesh->vertex_count,
        .positions = (const ln_vec3 *)submesh->positions,
        .normals = (const ln_vec3 *)submesh->normals,
        .tangents = (const ln_vec4 *)submesh->tangents,
        .uvs = {(const ln_vec2 *)submesh->uvs},
        .joints = submesh->joints ? joints_of(level, submesh) : NULL,
        .indices = submesh->indices,
        .index_count = submesh->index_count,
        .optimize = material && material->blend <= LN_BLEND_CUTOUT,
    };
    if (!level->failed && ln_loader_spend_on_mesh(level->loader, &desc))
        part.mesh = ln_loader_mesh(level->loader, &desc);
    if (!level->failed && !ln_hpl_check(level, part.mesh.id != 0))
        ln_fail_within(level->loader->error, "%s", model->path);
    return part;
}

static const ln_hpl_part *parts_of(ln_hpl_asset *model) {
    if (!model->parts) {
        model->parts =
            ln_hpl_allocate(model->level, model->model.submeshes.count, sizeof *model->parts);
        for (uint32_t i = 0; !model->level->failed && i < model->model.submeshes.count; i++)
            model->parts[i] = create_part(model, &model->model.submeshes.items[i]);
    }
    return model->level->failed ? NULL : model->parts;
}

void ln_hpl_place_marker(ln_hpl_level *level, ln_node node, ln_lamp lamp) {
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    if (!level->marker.id) {
        ln_vec3 corners[8];
        for (int i = 0; i < 8; i++)
            corners[i] =
                (ln_vec3){i & 1 ? 0.1f : -0.1f, i & 2 ? 0.1f : -0.1f, i & 4 ? 0.1f : -0.1f};
        level->marker = ln_mesh_create(level->scene,
                                       &(ln_mesh_desc){.name = "stand-in",
                                                       .vertex_count = 8,
                                                       .positions = corners,
                                                       .indices = indices,
                                                       .index_count = LN_COUNT_OF(indices)},
                                       &level->refusal);
        ln_hpl_made(level->map, level->marker.id);
    }
    uint32_t before = level->object_count;
    ln_hpl_create_instance(level->map, &(ln_instance_desc){.node = node,
                                                           .mesh = level->marker,
                                                           .material = ln_hpl_grey_material(level),
                                                           .no_shadow = true,
                                                           .lamp = lamp});
    level->loader->stand_in_triangles += (level->object_count - before) * LN_COUNT_OF(indices) / 3;
}

ln_node ln_hpl_submesh_node(ln_hpl_asset *model, uint32_t submesh, ln_node parent) {
    uint32_t node = model->model.submeshes.items[submesh].node;
    if (node == LN_HPL_NONE || !parent.id)
        return parent;
    ln_mat4 matrix;
    memcpy(matrix.m, model->model.nodes.items[node].world, sizeof matrix.m);
    bool is_identity = true;
    for (int i = 0; i < 16; i++)
        is_identity &= matrix.m[i] == (i % 5 == 0 ? 1.0f : 0.0f);
    return is_identity
               ? parent
               : ln_hpl_create_node(model, &(ln_node_desc){.parent = parent, .matrix = &matrix});
}

void ln_hpl_place_part(ln_hpl_asset *model, uint32_t submesh, ln_node node,
                       ln_instance_desc instance) {
    const ln_hpl_part *parts = parts_of(model);
    if (!parts)
        return;
    instance.node = node;
    instance.mesh = parts[submesh].mesh;
    instance.material = parts[submesh].material;
    ln_hpl_create_instance(model, &instance);
}

void ln_hpl_place_rigid(ln_hpl_asset *model, ln_instance_desc instance) {
    for (uint32_t i = 0; i < model->model.submeshes.count; i++)
        ln_hpl_place_part(model, i, ln_hpl_submesh_node(model, i, instance.node), instance);
}

static ln_transform rest_pose(ln_hpl_node *node) {
    vec3 position, scale;
    versor turn;
    ln_hpl_decompose(node->local, position, turn, scale);
    return (ln_transform){.position = {position[0], position[1], position[2]},
                          .rotation = {turn[0], turn[1], turn[2], turn[3]},
                          .scale = {scale[0], scale[1], ln_exact(scale[2])}};
}

// A cache's keys move a bone from its rest pose, and turn it in its own frame.
static ln_hpl_track made_absolute(ln_hpl_level *level, ln_hpl_track track, ln_transform rest) {
    vec3 *translations = ln_hpl_allocate(level, track.key_count, sizeof(vec3));
    versor *rotations = ln_hpl_allocate(level, track.key_count, sizeof(versor));
    for (uint32_t i = 0; translations && rotations && i < track.key_count; i++) {
        glm_vec3_add((vec3){rest.position.x, rest.position.y, rest.position.z},
                     track.translations[i], translations[i]);
        glm_quat_mul((versor){rest.rotation.x, rest.rotation.y, rest.rotation.z, rest.rotation.w},
                     track.rotations[i], rotations[i]);
    }
    track.translations = translations;
    track.rotations = rotations;
    return track;
}

static void play_animation(ln_hpl_asset *model, const ln_node *nodes, ln_hpl_asset *source,
                           float speed) {
    ln_hpl_level *level = model->level;
    const ln_hpl_animation *animation = &source->model.animation;
    ln_channel *channels =
        ln_hpl_allocate(level, 2 * (size_t)animation->tracks.count, sizeof *channels);
    ln_clip_desc desc = {
        .name = source->path, .channels = channels, .duration = fmaxf(animation->duration, 0)};
    for (uint32_t i = 0; !level->failed && i < animation->tracks.count; i++) {
        ln_hpl_track track = animation->tracks.items[i];
        uint32_t node = ln_hpl_find_node(&model->model, track.node_name);
        // Every entity has its own copy of the keys.
        uint64_t keys = node == LN_HPL_NONE ? 0 : track.key_count;
        if (!ln_hpl_spend(source, 4 * sizeof *channels + strlen(track.node_name) +
                                      keys * LN_HPL_KEY_BYTES) ||
            keys == 0)
            continue;
        if (animation->is_relative)
            track = made_absolute(level, track, rest_pose(&model->model.nodes.items[node]));
        ln_channel channel = {.node = nodes[node],
                              .key_count = track.key_count,
                              .times = track.times,
                              .target = LN_ANIMATE_POSITION,
                              .values = (const float *)track.translations};
        channels[desc.channel_count++] = channel;
        channel.target = LN_ANIMATE_ROTATION;
        channel.values = (const float *)track.rotations;
        channels[desc.channel_count++] = channel;
    }
    if (desc.channel_count == 0)
        ln_hpl_warn(source, NULL, "it animates no node of %s", model->path);
    if (level->failed || desc.channel_count == 0)
        return;
    ln_clip clip = ln_clip_create(level->scene, &desc, &level->refusal);
    if (!ln_hpl_made(source, clip.id))
        return;
    ln_clip_play(level->scene, clip, &(ln_playback){.speed = speed});
    ln_load_report *report = level->loader->report;
    if (report->animations++ == 0)
        report->first_clip = clip;
}

static ln_skin create_skin(ln_hpl_asset *model, const ln_node *nodes) {
    ln_hpl_level *level = model->level;
    uint32_t count = model->model.nodes.count;
    ln_mat4 *inverse_binds =
        model->model.is_skinned ? ln_hpl_allocate(level, count, sizeof(ln_mat4)) : NULL;
    if (!inverse_binds)
        return (ln_skin){0};
    for (uint32_t i = 0; i < count; i++) {
        memcpy(inverse_binds[i].m, model->model.nodes.items[i].inverse_bind, sizeof(ln_mat4));
        if (!ln_all_finite(&inverse_binds[i], sizeof(ln_mat4)))
            inverse_binds[i] = LN_IDENTITY;
    }
    ln_skin skin = ln_skin_create(level->scene,
                                  &(ln_skin_desc){.name = model->path,
                                                  .joints = nodes,
                                                  .inverse_binds = inverse_binds,
                                                  .joint_count = count},
                                  &level->refusal);
    ln_hpl_made(model, skin.id);
    return skin;
}

void ln_hpl_place_animated(ln_hpl_asset *model, ln_instance_desc instance, ln_hpl_asset *source,
                           float speed) {
    ln_node *nodes = ln_hpl_allocate(model->level, model->model.nodes.count, sizeof *nodes);
    if (!nodes || !instance.node.id)
        return;
    for (uint32_t i = 0; i < model->model.nodes.count; i++) {
        ln_hpl_node *node = &model->model.nodes.items[i];
        nodes[i] = ln_hpl_create_node(model, &(ln_node_desc){.name = node->name,
                                                             .parent = node->parent == LN_HPL_NONE
                                                                           ? instance.node
                                                                           : nodes[node->parent],
                                                             .transform = rest_pose(node)});
        if (!nodes[i].id)
            return;
    }
    ln_skin skin = create_skin(model, nodes);
    for (uint32_t i = 0; i < model->model.submeshes.count; i++) {
        const ln_hpl_submesh *submesh = &model->model.submeshes.items[i];
        instance.skin = submesh->joints ? skin : (ln_skin){0};
        ln_hpl_place_part(model, i,
                          submesh->node == LN_HPL_NONE ? instance.node : nodes[submesh->node],
                          instance);
    }
    play_animation(model, nodes, source, speed);
}

// Objects, the hierarchy, animation and change tracking.
#include "checks.h"
#include "scene/scene_data.h"

static const ln_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

static ln_mesh triangle(ln_scene *scene) {
    return ln_mesh_create(scene, &(ln_mesh_desc){.vertex_count = 3, .positions = corners}, NULL);
}

static ln_node node_at(ln_scene *scene, ln_node parent, float x) {
    return ln_node_create(scene, &(ln_node_desc){.parent = parent, .transform.position.x = x},
                          NULL);
}

static ln_instance place(ln_scene *scene, ln_node node, ln_mesh mesh) {
    return ln_instance_create(scene, &(ln_instance_desc){.node = node, .mesh = mesh}, NULL);
}

static ln_clip clip_of(ln_scene *scene, ln_channel channel) {
    static const float times[] = {0, 2};
    channel.key_count = 2;
    channel.times = times;
    return ln_clip_create(scene, &(ln_clip_desc){.channels = &channel, .channel_count = 1}, NULL);
}

static uint32_t changes_since(const ln_pool *pool, uint64_t seen) {
    uint32_t count = 0;
    for (ln_changes changes = {.pool = pool, .seen = seen}; ln_changes_next(&changes);)
        count++;
    return count;
}

static void descs_round_trip_and_ids_go_stale(void **state) {
    ln_scene *scene = *state;
    ln_material old =
        ln_material_create(scene, &(ln_material_desc){.name = "wax", .roughness = LN_ZERO}, NULL);
    assert_true(ln_material_set(scene, old, ln_material_get(scene, old), NULL));
    const ln_material_desc *desc = ln_material_get(scene, ln_material_find(scene, "wax"));
    assert_near(desc->roughness, 0);
    assert_near(desc->ior, 1.5f);

    ln_material_destroy(scene, old);
    ln_material reused = ln_material_create(scene, &(ln_material_desc){0}, NULL);
    assert_int_equal(ln_slot(reused.id), ln_slot(old.id));
    assert_null(ln_material_get(scene, old));
    ln_error error;
    assert_false(ln_material_set(scene, old, &(ln_material_desc){0}, &error));
    assert_mentions(error.message, "stale");
}

static void bad_descs_are_refused(void **state) {
    ln_scene *scene = *state;
    ln_error error;
    ln_node parent = node_at(scene, (ln_node){0}, 0), child = node_at(scene, parent, 0);
    assert_false(ln_node_set(scene, parent, &(ln_node_desc){.parent = child}, &error));
    assert_mentions(error.message, "own ancestor");
    assert_false(ln_node_set_transform(scene, child, &(ln_transform){.position.x = NAN}));
    ln_mesh_desc mesh = {.vertex_count = 3,
                         .positions = corners,
                         .indices = (uint32_t[]){0, 1, 3},
                         .index_count = 3};
    assert_false(ln_mesh_create(scene, &mesh, &error).id);
    assert_mentions(error.message, "index 2 is 3");
    assert_false(
        ln_image_create(
            scene, &(ln_image_desc){.width = 2, .height = 2, .pixels = corners, .size = 4}, &error)
            .id);
    assert_mentions(error.message, "16 bytes");
    assert_false(
        ln_emitter_create(scene, &(ln_emitter_desc){.max_particles = 1000000000}, &error).id);
    assert_mentions(error.message, "limit");
    assert_false(ln_scene_set_environment(scene, &(ln_environment){.fog.end = NAN}, &error));
    assert_mentions(error.message, "environment: a number");
    assert_near(ln_scene_get_environment(scene)->fog.end, 0);
    assert_false(ln_scene_set_hand_lantern(scene, &(ln_hand_lantern){.pace = INFINITY}, &error));
    assert_mentions(error.message, "hand lantern: a number");
}

static void one_end_of_a_range_stands_for_both(void **state) {
    ln_emitter_desc desc = {.min_size = {0.01f, 0.02f}, .max_color = {1, 0, 0, 1}};
    const ln_emitter_desc *made = ln_emitter_get(*state, ln_emitter_create(*state, &desc, NULL));
    assert_near(made->max_size.y, 0.02f);
    assert_near(made->min_color.g, 0);
}

static void changes_reach_descendants_and_bounds(void **state) {
    ln_scene *scene = *state;
    ln_node child = node_at(scene, (ln_node){0}, 1), parent = node_at(scene, (ln_node){0}, 10);
    ln_mesh mesh = triangle(scene);
    ln_instance instance = place(scene, child, mesh);
    ln_light light = ln_light_create(scene, &(ln_light_desc){.node = child}, NULL);
    place(scene, (ln_node){0}, mesh);
    ln_node_set(scene, child, &(ln_node_desc){.parent = parent, .transform.position.x = 1}, NULL);
    evaluate_at(scene, 0);
    assert_at(ln_scene_bounds(scene).max, 12, 1, 0);

    ln_node_set_transform(scene, parent,
                          &(ln_transform){.rotation = {0, 0, 1, 1}, .scale = {2, 2, 2}});
    evaluate_at(scene, 0);
    assert_at(ln_instance_vertex(scene, instance, 1), 0, 4, 0);
    assert_at(((ln_light_record *)ln_pool_get(&scene->lights, light.id))->position, 0, 2, 0);
    assert_at(ln_scene_bounds(scene).max, 1, 4, 0);

    ln_node_set(scene, parent, &(ln_node_desc){.hidden = true}, NULL);
    evaluate_at(scene, 0);
    assert_at(ln_scene_bounds(scene).max, 1, 1, 0);

    ln_node_destroy(scene, parent);
    assert_null(ln_instance_get(scene, instance));
    assert_null(ln_light_get(scene, light));
    ln_mesh_destroy(scene, mesh);
    evaluate_at(scene, 0);
    assert_true(ln_scene_bounds(scene).min.x > ln_scene_bounds(scene).max.x);
}

static void only_what_moved_is_touched(void **state) {
    ln_scene *scene = *state;
    enum {
        COUNT = 100000
    };
    ln_mesh mesh = triangle(scene);
    ln_node root = node_at(scene, (ln_node){0}, 0);
    for (int i = 0; i < COUNT; i++)
        place(scene, node_at(scene, root, (float)i), mesh);
    evaluate_at(scene, 0);
    uint64_t seen = scene->instances.revision;
    evaluate_at(scene, 1);
    assert_int_equal(scene->instances.revision, seen);

    ln_node node = root;
    for (int i = 0; (node = ln_node_next(scene, node)).id; i++)
        if (i % 100 == 99)
            ln_node_set_transform(scene, node, &(ln_transform){.position.y = 5});
    evaluate_at(scene, 2);
    assert_int_equal(changes_since(&scene->instances, seen), COUNT / 100);
    assert_at(ln_scene_bounds(scene).max, COUNT - 1, 6, 0);
}

static uint32_t random_below(uint32_t *state, uint32_t limit) {
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) % limit;
}

// Places are whole numbers, so that instances often share a face of the bounds.
static void bounds_stay_tight_whatever_moves_hides_or_goes(void **state) {
    ln_scene *scene = *state;
    enum {
        COUNT = 300
    };
    ln_mesh mesh = triangle(scene);
    ln_node nodes[COUNT] = {{0}};
    uint32_t random = 1;
    for (int step = 0; step < 3000; step++) {
        for (uint32_t edits = 1 + random_below(&random, 4); edits > 0; edits--) {
            ln_node *node = &nodes[random_below(&random, COUNT)];
            if (random_below(&random, 4) == 0)
                ln_node_destroy(scene, *node);
            if (!ln_node_get(scene, *node)) {
                if (random_below(&random, 2) == 0)
                    continue;
                *node = node_at(scene, (ln_node){0}, 0);
                place(scene, *node, mesh);
            }
            ln_node_desc desc = {.hidden = random_below(&random, 4) == 0};
            desc.transform.position.x = (float)random_below(&random, 2000) - 1000;
            desc.transform.position.y = (float)random_below(&random, 200);
            desc.transform.position.z = -(float)random_below(&random, 20);
            assert_true(ln_node_set(scene, *node, &desc, NULL));
        }
        evaluate_at(scene, 0);
        ln_bounds kept = ln_scene_bounds(scene), exact = ln_scene_exact_bounds(scene);
        assert_at(kept.min, exact.min.x, exact.min.y, exact.min.z);
        assert_at(kept.max, exact.max.x, exact.max.y, exact.max.z);
    }
}

static void deep_hierarchies_need_no_stack(void **state) {
    ln_scene *scene = *state;
    ln_node top = node_at(scene, (ln_node){0}, 0), tip = top;
    for (int i = 0; i < 200000; i++)
        tip = node_at(scene, tip, 1);
    evaluate_at(scene, 0);
    assert_at(position_of(scene, tip), 200000, 0, 0);
    ln_node_destroy(scene, top);
    assert_int_equal(ln_scene_count(scene).nodes, 0);
}

static void three_interpolations(void **state) {
    ln_scene *scene = *state;
    static const float line[] = {0, 0, 0, 8, 0, 0};
    static const float spline[] = {0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 1, 8, 0, 0, 0, 0, 0};
    // At t = 1/4 the Hermite weights are 27/32, 9/64, 5/32 and -3/64; tangents are scaled by 2 s.
    const ln_vec3 wanted[] = {{2, 0, 0}, {0, 0, 0}, {1.25f, 0.84375f, -0.09375f}};
    for (ln_interpolation mode = 0; mode <= LN_INTERPOLATE_CUBIC; mode++) {
        ln_node node = node_at(scene, (ln_node){0}, 50);
        ln_clip_play(
            scene,
            clip_of(scene, (ln_channel){.node = node,
                                        .interpolation = mode,
                                        .values = mode == LN_INTERPOLATE_CUBIC ? spline : line}),
            NULL);
        evaluate_at(scene, 4.5);
        assert_at(position_of(scene, node), wanted[mode].x, wanted[mode].y, wanted[mode].z);
    }

    // 120 degrees about Z, written the long way round.
    ln_node pivot = node_at(scene, (ln_node){0}, 0), tip = node_at(scene, pivot, 1);
    const float turn[] = {0, 0, 0, 1, 0, 0, -sqrtf(0.75f), -0.5f};
    ln_clip_scrub(
        scene,
        clip_of(scene, (ln_channel){.node = pivot, .target = LN_ANIMATE_ROTATION, .values = turn}),
        0.5f);
    evaluate_at(scene, -77);
    assert_at(position_of(scene, tip), sqrtf(0.75f), 0.5f, 0);
}

static void clips_fade_hold_and_stop(void **state) {
    ln_scene *scene = *state;
    ln_node node = node_at(scene, (ln_node){0}, 100);
    ln_clip walk =
        clip_of(scene, (ln_channel){.node = node, .values = (float[]){4, 0, 0, 4, 0, 0}});
    ln_clip jump =
        clip_of(scene, (ln_channel){.node = node, .values = (float[]){0, 0, 0, 0, 8, 0}});
    ln_clip_play(scene, walk, NULL);
    ln_clip_cross_fade(scene, walk, jump, &(ln_playback){.start = 10, .fade_in = 4, .once = true});
    evaluate_at(scene, 20);
    assert_at(position_of(scene, node), 0, 8, 0);
    evaluate_at(scene, 11);
    assert_at(position_of(scene, node), 3, 1, 0);
    evaluate_at(scene, 9);
    assert_at(position_of(scene, node), 4, 0, 0);
    uint64_t seen = scene->nodes.revision;
    evaluate_at(scene, 9);
    assert_int_equal(scene->nodes.revision, seen);

    ln_clip_play(scene, walk, &(ln_playback){.weight = 0.25f});
    evaluate_at(scene, 9);
    assert_at(position_of(scene, node), 76, 0, 0);
    ln_clip_stop(scene, walk);
    evaluate_at(scene, 9);
    assert_at(position_of(scene, node), 100, 0, 0);
}

static void skins_and_attachments_follow_joints(void **state) {
    ln_scene *scene = *state;
    ln_node joints[2] = {node_at(scene, (ln_node){0}, 0), node_at(scene, (ln_node){0}, 0)};
    const ln_vertex_joints weights[] = {{{0}, {1}}, {{0, 1}, {3, 1}}, {{1, 999}, {1}}};
    ln_instance_desc desc = {
        .node = node_at(scene, (ln_node){0}, 50),
        .mesh = ln_mesh_create(
            scene, &(ln_mesh_desc){.vertex_count = 3, .positions = corners, .joints = weights},
            NULL),
        .skin = ln_skin_create(scene, &(ln_skin_desc){.joints = joints, .joint_count = 2}, NULL)};
    ln_instance body = ln_instance_create(scene, &desc, NULL);
    ln_node sword = node_at(scene, joints[1], 1);
    evaluate_at(scene, 0);
    ln_node_set_transform(scene, joints[1], &(ln_transform){.position.z = 4});
    evaluate_at(scene, 0);
    assert_at(ln_instance_vertex(scene, body, 1), 1, 0, 1);
    assert_at(ln_scene_bounds(scene).max, 1, 1, 4);
    assert_at(position_of(scene, sword), 1, 0, 4);

    ln_node_destroy(scene, joints[1]);
    evaluate_at(scene, 0);
    assert_at(ln_scene_bounds(scene).max, 1, 1, 0);
    ln_skin_destroy(scene, desc.skin);
    evaluate_at(scene, 0);
    assert_at(ln_scene_bounds(scene).max, 51, 1, 0);
}

// Two triangles in the XY plane, the texture mirrored across their shared edge at x = 0.
static void tangents_split_at_a_mirror(void **state) {
    ln_scene *scene = *state;
    ln_mesh_desc desc = {.vertex_count = 4,
                         .positions = (ln_vec3[]){{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}},
                         .uvs = {(ln_vec2[]){{0, 1}, {0, 0}, {1, 1}, {1, 1}}},
                         .indices = (uint32_t[]){0, 2, 1, 0, 1, 3},
                         .index_count = 6,
                         .optimize = true};
    const ln_mesh_desc *mesh = ln_mesh_get(scene, ln_mesh_create(scene, &desc, NULL));
    assert_int_equal(mesh->vertex_count, 6);
    for (uint32_t i = 0; i < 6; i++) {
        const uint32_t *face = mesh->indices + i / 3 * 3;
        float side =
            mesh->positions[face[0]].x + mesh->positions[face[1]].x + mesh->positions[face[2]].x;
        ln_vec4 tangent = mesh->tangents[mesh->indices[i]];
        assert_at(mesh->normals[mesh->indices[i]], 0, 0, 1);
        assert_at(((ln_vec3){tangent.x, tangent.y, tangent.w}), side, 0, side);
    }
}

static void topologies_become_lists(void **state) {
    ln_scene *scene = *state;
    static const ln_vec3 points[4] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const struct {
        ln_topology topology;
        uint32_t count, indices[8];
    } cases[] = {{LN_TOPOLOGY_TRIANGLES, 3, {0, 1, 2}},
                 {LN_TOPOLOGY_TRIANGLE_STRIP, 6, {0, 1, 2, 1, 3, 2}},
                 {LN_TOPOLOGY_TRIANGLE_FAN, 6, {1, 2, 0, 2, 3, 0}},
                 {LN_TOPOLOGY_LINE_STRIP, 6, {0, 1, 1, 2, 2, 3}},
                 {LN_TOPOLOGY_LINE_LOOP, 8, {0, 1, 1, 2, 2, 3, 3, 0}},
                 {LN_TOPOLOGY_POINTS, 4, {0, 1, 2, 3}}};
    for (size_t i = 0; i < LN_COUNT_OF(cases); i++) {
        ln_mesh_desc desc = {.topology = cases[i].topology,
                             .vertex_count = 4,
                             .positions = points,
                             .normals = points};
        const ln_mesh_desc *mesh = ln_mesh_get(scene, ln_mesh_create(scene, &desc, NULL));
        assert_int_equal(mesh->index_count, cases[i].count);
        assert_memory_equal(mesh->indices, cases[i].indices, cases[i].count * sizeof(uint32_t));
    }
}

// A light at each point of a grid reaches only halfway to the next. The sun reaches everywhere.
static void the_light_level_finds_each_of_many_lights(void **state) {
    ln_scene *scene = *state;
    for (int i = 0; i < 1000; i++) {
        ln_vec3 at = {(float)(i % 10), (float)(i / 10 % 10), floorf((float)i / 100)};
        ln_node node = ln_node_create(scene, &(ln_node_desc){.transform.position = at}, NULL);
        ln_light_create(
            scene,
            &(ln_light_desc){.node = node, .range = 0.5f, .intensity = (float)(i + 1) / 1000},
            NULL);
    }
    ln_light_create(scene, &(ln_light_desc){.kind = LN_LIGHT_DIRECTIONAL, .intensity = 0.25f},
                    NULL);
    evaluate_at(scene, 0);
    ln_box_tree tree = {0};
    for (uint32_t searches = 1; searches < 100000; searches *= 20) {
        assert_true(ln_index_lights(scene, searches, &tree));
        for (int i = 0; i < 1000; i++) {
            ln_vec3 at = {(float)(i % 10), (float)(i / 10 % 10) + 0.25f, floorf((float)i / 100)};
            assert_near(ln_light_level_at(scene, &tree, at), 0.25f + (float)(i + 1) / 2000);
        }
    }
    ln_box_tree_free(&tree);
}

// Every link of a long chain has a leaf, and only the leaves and the middle link move.
static void leaves_of_a_deep_chain_move_with_it(void **state) {
    ln_scene *scene = *state;
    enum {
        DEPTH = 50000
    };
    static ln_node links[DEPTH], leaves[DEPTH];
    for (int i = 0; i < DEPTH; i++) {
        links[i] = node_at(scene, i ? links[i - 1] : (ln_node){0}, 1);
        leaves[i] = node_at(scene, links[i], 0);
    }
    evaluate_at(scene, 0);
    for (int i = 0; i < DEPTH; i++)
        ln_node_set_transform(scene, leaves[i], &(ln_transform){.position.y = 2});
    ln_node_set_transform(scene, links[DEPTH / 2], &(ln_transform){.position = {1, 0, 3}});
    evaluate_at(scene, 0);
    for (int i = 0; i < DEPTH; i++)
        assert_at(position_of(scene, leaves[i]), (float)(i + 1), 2, i < DEPTH / 2 ? 0 : 3);
}

// The parent turns about Y, and the child a quarter turn about X, which points its Y along +Z.
static void lights_and_cameras_keep_their_direction_at_a_scale_of_zero(void **state) {
    ln_scene *scene = *state;
    const float h = sqrtf(0.5f);
    ln_node parent = node_at(scene, (ln_node){0}, 0);
    ln_node child = ln_node_create(
        scene, &(ln_node_desc){.parent = parent, .transform.rotation = {h, 0, 0, h}}, NULL);
    ln_light light =
        ln_light_create(scene, &(ln_light_desc){.node = child, .kind = LN_LIGHT_SPOT}, NULL);
    ln_camera camera = ln_camera_create(scene, &(ln_camera_desc){.node = child}, NULL);
    const ln_vec3 scales[] = {{1, 1, 1}, {LN_ZERO, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 2, 0}};
    for (size_t i = 0; i < 2 * LN_COUNT_OF(scales); i++) {
        float side = i % 2 ? -1 : 1;
        ln_node_set_transform(
            scene, parent,
            &(ln_transform){.rotation = {0, side * h, 0, h}, .scale = scales[i / 2]});
        evaluate_at(scene, 0);
        const ln_light_record *record = ln_pool_get(&scene->lights, light.id);
        assert_at(record->axes[1], side, 0, 0);
        assert_at(record->axes[2], 0, -1, 0);
        ln_quat q = ln_camera_view(scene, camera).rotation;
        assert_near(fabsf(q.x + side * q.y - side * q.z + q.w), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(descs_round_trip_and_ids_go_stale),
        SCENE_TEST(bad_descs_are_refused),
        SCENE_TEST(one_end_of_a_range_stands_for_both),
        SCENE_TEST(changes_reach_descendants_and_bounds),
        SCENE_TEST(only_what_moved_is_touched),
        SCENE_TEST(bounds_stay_tight_whatever_moves_hides_or_goes),
        SCENE_TEST(deep_hierarchies_need_no_stack),
        SCENE_TEST(leaves_of_a_deep_chain_move_with_it),
        SCENE_TEST(the_light_level_finds_each_of_many_lights),
        SCENE_TEST(three_interpolations),
        SCENE_TEST(clips_fade_hold_and_stop),
        SCENE_TEST(skins_and_attachments_follow_joints),
        SCENE_TEST(tangents_split_at_a_mirror),
        SCENE_TEST(topologies_become_lists),
        SCENE_TEST(lights_and_cameras_keep_their_direction_at_a_scale_of_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

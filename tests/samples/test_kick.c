// The kick's collisions, cloth and hair against worked-out values, and the course of its game.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "kick/game.h"
#include "kick/pitch.h"
#include "kick/vector.h"

#include <cmocka.h>

extern const sample kick_sample;

static void a_turned_box_meets_a_sphere_only_if_both_filters_allow(void **state) {
    (void)state;
    ln_vec3 corners[8], centre = {0, 0, 0};
    for (int i = 0; i < 8; i++)
        corners[i] = (ln_vec3){i & 1 ? 2.0F : -2.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F};
    // A quarter turn about Z stands it on end, with its top at y = 2.
    collider box = {corners, 8, 0, {{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1}}, 1, 2};
    collider ball = {&centre, 1, 0.5F, {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5.2F, 2.4F, 0, 1}},
                     2,       1};
    contact found;
    assert_true(collide(&box, &ball, &found));
    assert_float_equal(found.depth, 0.1, 0.005);
    assert_float_equal(found.normal.y, 1, 0.005);
    ball.mask = 4;
    assert_false(collide(&box, &ball, &found));
    assert_false(collide(&ball, &box, &found));
    ball.mask = 1;
    ball.world.m[13] = 2.51F;
    assert_false(collide(&box, &ball, &found));
}

/* ---- The solver ------------------------------------------------------------------------------ */

static void a_pendulum_and_a_spring_obey_their_formulas(void **state) {
    (void)state;
    static const xpbd_model model = {.particle_count = 3,
                                     .inverse_masses = {0, 1, 0.5F},
                                     .distance_count = 2,
                                     .distances = {{0, 1, 0.5F, 0}, {0, 2, 0.5F, 0.005F}}};
    xpbd_state now = {.positions = {{0, 2, 0}, {0.05F, 1.5025F, 0}, {0, 1.5F, 0}}};
    float lowest = 2, crossed_at = 0;
    for (int step = 1, crossings = 0; crossings < 5 && step < 1000; step++) {
        bool was_right = now.positions[1].x > 0;
        xpbd_step(&model, &now, NULL, NULL, 0);
        crossings += was_right != (now.positions[1].x > 0);
        crossed_at = (float)step * STEP;
        lowest = fminf(lowest, now.positions[2].y);
    }
    // The fifth crossing comes after 2.25 periods of 2 pi sqrt(0.5 / 9.81) = 1.4185 s.
    assert_float_equal(crossed_at, 3.192, 0.01);
    // 2 kg let go on a spring of 200 N/m falls 2 m g / k.
    assert_float_equal(1.5F - lowest, 0.1962, 0.002);
}

static void particles_land_on_a_capsule_and_on_the_ground(void **state) {
    (void)state;
    static const xpbd_model model = {
        .particle_count = 2, .inverse_masses = {1, 1}, .margin = 0.02F};
    const capsule log = {{{-1, 0.5F, 0}, {1, 0.5F, 0}}, {0.1F, 0.1F}};
    xpbd_state now = {.positions = {{0.3F, 1, 0}, {1.2F, 1, 0}}};
    for (int step = 0; step < STEPS_PER_SECOND; step++)
        xpbd_step(&model, &now, &log, &log, 1);
    assert_float_equal(now.positions[0].y, 0.62, 1e-4);
    assert_float_equal(now.positions[1].y, 0.02, 1e-4);
}

/* ---- The cape and the braid ------------------------------------------------------------------ */

enum {
    SNAPSHOTS = 20 * ROUND_SECONDS,
    SEAM = (YOKE_ROWS - 1) * CAPE_COLUMNS, // the last pinned row
    BRAID_TIP = COSTUME_PARTICLES - 1
};

// One round, played once for all of these tests.
typedef struct recording {
    ln_error error;
    sample_host host;
    game play;
    struct snapshot {
        action doing;
        ln_vec3 particles[COSTUME_PARTICLES];
        ln_vec3 *body; // the skinned vertices, which the simulation knows nothing of
    } at[SNAPSHOTS];
} recording;

static double time_of(int snapshot) {
    return snapshot / 20.0 + 0.001;
}

static int record_a_round(void **state) {
    recording *made = *state = calloc(1, sizeof *made);
    ln_scene *scene = ln_scene_create(&made->error);
    made->host = (sample_host){.scene = scene, .error = &made->error};
    create_game(&made->host, &made->play);
    ln_instance body = ln_instance_next(scene, (ln_instance){0});
    while (!ln_instance_get(scene, body)->skin.id)
        body = ln_instance_next(scene, body);
    uint32_t count = ln_mesh_get(scene, ln_mesh_find(scene, "body"))->vertex_count;
    for (int i = 0; i < SNAPSHOTS; i++) {
        play_until(&made->host, &made->play, time_of(i));
        made->at[i] = (struct snapshot){.doing = made->play.now.doing,
                                        .body = calloc(count, sizeof(ln_vec3))};
        memcpy(made->at[i].particles, made->play.shown, sizeof made->play.shown);
        for (uint32_t vertex = 0; vertex < count; vertex++)
            made->at[i].body[vertex] = ln_instance_vertex(scene, body, vertex);
    }
    return made->error.code;
}

static int drop_the_round(void **state) {
    recording *made = *state;
    for (int i = 0; i < SNAPSHOTS; i++)
        free(made->at[i].body);
    ln_scene_destroy(made->host.scene);
    free(made);
    return 0;
}

// Casts a ray along +Z from each point, and counts the triangles that it leaves the mesh by, less
// those that it enters by. That is above 0 for a point within any of the mesh's tubes.
static int count_inside(const ln_mesh_desc *mesh, const ln_vec3 *vertices, const ln_vec3 *points,
                        int count) {
    int windings[COSTUME_PARTICLES] = {0}, inside = 0;
    for (const uint32_t *index = mesh->indices; index < mesh->indices + mesh->index_count;
         index += 3) {
        ln_vec3 a = vertices[index[0]], b = vertices[index[1]], c = vertices[index[2]];
        float low = fminf(a.y, fminf(b.y, c.y)), high = fmaxf(a.y, fmaxf(b.y, c.y));
        for (int i = 0; i < count; i++) {
            if (points[i].y < low || points[i].y > high)
                continue;
            ln_vec3 p = minus(a, points[i]), q = minus(b, points[i]), r = minus(c, points[i]);
            float u = cross(q, r).z, v = cross(r, p).z, w = cross(p, q).z;
            int facing = (u > 0 && v > 0 && w > 0) - (u < 0 && v < 0 && w < 0);
            if ((float)facing * (u * p.z + v * q.z + w * r.z) > 0)
                windings[i] += facing;
        }
    }
    for (int i = 0; i < count; i++)
        inside += windings[i] > 0;
    return inside;
}

static void nothing_enters_the_body(void **state) {
    const recording *round = *state;
    const ln_scene *scene = round->host.scene;
    const ln_mesh_desc *mesh = ln_mesh_get(scene, ln_mesh_find(scene, "body"));
    // At the start: in the chest and in the left thigh, then behind the back and beside the hip.
    const ln_vec3 probes[] = {
        {-4.01F, 1.3F, 0.01F}, {-3.99F, 0.75F, -0.1F}, {-4.2F, 1.3F, 0}, {-4.01F, 0.75F, -0.5F}};
    assert_int_equal(count_inside(mesh, round->at[0].body, probes, 2), 2);
    assert_int_equal(count_inside(mesh, round->at[0].body, probes + 2, 2), 0);
    for (int i = 0; i < SNAPSHOTS; i++) {
        const ln_vec3 *at = round->at[i].particles;
        // The braid's first particle is its root, under the hair.
        int inside =
            count_inside(mesh, round->at[i].body, at, CAPE_PARTICLES) +
            count_inside(mesh, round->at[i].body, at + CAPE_PARTICLES + 1, BRAID_PARTICLES - 1);
        if (inside)
            fail_msg("%d particles are in the body at %.2f s", inside, time_of(i));
    }
}

static float thread_length(const ln_vec3 *first, int stride, int count) {
    float total = 0;
    for (int i = 1; i < count; i++)
        total += length(minus(first[i * stride], first[(i - 1) * stride]));
    return total;
}

static void threads_keep_their_lengths(void **state) {
    const recording *round = *state;
    for (int i = 0; i < SNAPSHOTS; i++) {
        const ln_vec3 *at = round->at[i].particles;
        assert_float_equal(thread_length(at + CAPE_PARTICLES, 1, BRAID_PARTICLES) / 0.56F, 1, 0.02);
        for (int column = 0; column < CAPE_COLUMNS; column++)
            assert_float_equal(
                thread_length(at + SEAM + column, CAPE_COLUMNS, CAPE_ROWS - YOKE_ROWS + 1) / 0.9F,
                1, 0.02);
        for (int row = 0; row < CAPE_PARTICLES; row += CAPE_COLUMNS) {
            float cut = thread_length(round->play.costume.rest + row, 1, CAPE_COLUMNS);
            assert_float_equal(thread_length(at + row, 1, CAPE_COLUMNS) / cut, 1, 0.03);
        }
    }
}

static float degrees_from_down(ln_vec3 top, ln_vec3 bottom) {
    return acosf(normalized(minus(top, bottom)).y) * 180 / PI;
}

static ln_vec3 row_centre(const ln_vec3 *at, int row) {
    ln_vec3 sum = {0};
    for (int column = 0; column < CAPE_COLUMNS; column++)
        sum = plus(sum, at[row * CAPE_COLUMNS + column], 1.0F / CAPE_COLUMNS);
    return sum;
}

// These measure the lower halves, since the upper ones lie on the back.
static float cape_angle(const ln_vec3 *at) {
    return degrees_from_down(row_centre(at, CAPE_ROWS / 2), row_centre(at, CAPE_ROWS - 1));
}

static float braid_angle(const ln_vec3 *at) {
    return degrees_from_down(at[BRAID_TIP - BRAID_PARTICLES / 2], at[BRAID_TIP]);
}

static void at_rest_they_hang_straight_down(void **state) {
    const recording *round = *state;
    const body_pose *still = &round->play.first.pose;
    xpbd_state now = round->play.first.particles, earlier = now;
    for (int second = 0; second < 5; second++) {
        earlier = now;
        for (int step = 0; step < STEPS_PER_SECOND; step++)
            step_costume(&round->play.costume, still, still, (float)step * STEP, &now);
    }
    assert_true(cape_angle(now.positions) < 4);
    assert_true(braid_angle(now.positions) < 4);
    assert_float_equal(row_centre(now.positions, YOKE_ROWS - 1).y -
                           row_centre(now.positions, CAPE_ROWS - 1).y,
                       0.9, 0.03);
    for (int i = 0; i < COSTUME_PARTICLES; i++)
        assert_true(length(minus(now.positions[i], earlier.positions[i])) < 0.01F);
}

static void they_swing_during_the_kick(void **state) {
    const recording *round = *state;
    ln_range cape = {180, 0}, braid = {180, 0};
    for (int i = 0; i < SNAPSHOTS; i++) {
        if (round->at[i].doing != KICK)
            continue;
        const ln_vec3 *at = round->at[i].particles;
        cape = (ln_range){fminf(cape.min, cape_angle(at)), fmaxf(cape.max, cape_angle(at))};
        braid = (ln_range){fminf(braid.min, braid_angle(at)), fmaxf(braid.max, braid_angle(at))};
    }
    assert_true(cape.max - cape.min > 30);
    assert_true(braid.max - braid.min > 30);
}

static void the_braid_stays_outside_the_cape(void **state) {
    const recording *round = *state;
    for (int i = 0; i < SNAPSHOTS; i++) {
        const ln_vec3 *at = round->at[i].particles;
        for (int link = CAPE_PARTICLES; link < BRAID_TIP; link++) {
            for (int cell = 0; cell < 2 * (CAPE_PARTICLES - CAPE_COLUMNS); cell++) {
                int corner = cell / 2;
                if (corner % CAPE_COLUMNS == CAPE_COLUMNS - 1)
                    continue;
                // The link passes through the triangle if it has one end on each side, and goes
                // the same way round all three edges.
                ln_vec3 a = minus(at[corner + (cell % 2) * (CAPE_COLUMNS + 1)], at[link]);
                ln_vec3 b = minus(at[corner + 1], at[link]);
                ln_vec3 c = minus(at[corner + CAPE_COLUMNS], at[link]);
                ln_vec3 way = minus(at[link + 1], at[link]);
                float u = dot(way, cross(b, c)), v = dot(way, cross(c, a));
                float w = dot(way, cross(a, b)), along = dot(a, cross(b, c)) / (u + v + w);
                if (u * v > 0 && v * w > 0 && along > 0 && along < 1)
                    fail_msg("the braid passes through the cape at %.2f s", time_of(i));
            }
        }
    }
}

static float farthest_move(const game *from, const game *to) {
    float most = 0;
    for (int i = 0; i < COSTUME_PARTICLES; i++)
        most = fmaxf(most, length(minus(to->shown[i], from->shown[i])));
    for (int i = 0; i < BODY_CAPSULES; i++)
        most = fmaxf(most, length(minus(to->now.pose.capsules[i].ends[1],
                                        from->now.pose.capsules[i].ends[1])));
    return most;
}

static void nothing_jumps_where_the_round_loops(void **state) {
    recording *round = *state;
    static game before;
    play_until(&round->host, &round->play, ROUND_SECONDS - 0.5);
    for (int step = 1 - STEPS_PER_SECOND / 2; step < STEPS_PER_SECOND / 2; step++) {
        before = round->play;
        play_until(&round->host, &round->play, ROUND_SECONDS + (step + 0.5) / STEPS_PER_SECOND);
        // A pixel of a picture 1080 high is 2.4 mm there.
        assert_true(farthest_move(&before, &round->play) < 0.0024F);
        assert_true(step != 0 || length(minus(before.now.ball, round->play.now.ball)) < 0.0024F);
    }
}

static void a_time_gives_the_same_bits_in_any_order(void **state) {
    recording *round = *state;
    static const int snapshots[] = {50, 0, 20, 47, 65, 5};
    for (size_t i = 0; i < COUNT_OF(snapshots); i++) {
        // Every other one is a million rounds later.
        double time = time_of(snapshots[i]) + (i % 2 ? 1e6 * ROUND_SECONDS : 0);
        play_until(&round->host, &round->play, time);
        assert_memory_equal(round->play.shown, round->at[snapshots[i]].particles,
                            sizeof round->play.shown);
    }
}

/* ---- The whole sample, on the null backend --------------------------------------------------- */

static ln_vec3 ball_at(sample_host *host, sample_frame *frame, double time) {
    frame->time = time;
    assert_int_equal(kick_sample.draw(host, frame), STATUS_OK);
    assert_int_equal(host->error->code, LN_OK);
    return ln_node_get(host->scene, ln_node_find(host->scene, "ball"))->transform.position;
}

static void watch_a_round(sample_host *host, sample_frame *frame) {
    const ln_scene *scene = host->scene;
    const ln_clip clips[] = {ln_clip_find(scene, "idle"), ln_clip_find(scene, "run"),
                             ln_clip_find(scene, "kick")};
    char story[8] = "";
    size_t told = 0, blends = 0;
    float highest = 0, farthest = 0;
    ln_vec3 ball = {0};
    for (int tenth = 0; tenth < 10 * ROUND_SECONDS; tenth++) {
        double time = tenth / 10.0 + 0.01;
        ball = ball_at(host, frame, time);
        float total = 0;
        for (size_t i = 0; i < 3; i++) {
            float weight = ln_clip_state_at(scene, clips[i], time).weight;
            total += weight;
            blends += weight > 0.1F && weight < 0.9F;
            if (weight > 0.5F && told < 7 && (!told || story[told - 1] != "irk"[i]))
                story[told++] = "irk"[i];
        }
        assert_float_equal(total, 1, 0.001);
        // The ball lies still until the kick, and the burst comes with its flight.
        assert_true(told >= 3 || ball.x == 0);
        assert_int_equal(ln_scene_count(scene).emitters, ball.x != 0);
        assert_true(ball.y >= BALL_RADIUS - 1e-4F && ball.x < GOAL_BACK);
        highest = fmaxf(highest, ball.y);
        farthest = fmaxf(farthest, ball.x);
    }
    assert_string_equal(story, "irkiri");
    assert_true(blends >= 6);
    assert_true(highest > 0.5F && highest < GOAL_HEIGHT);
    assert_true(farthest > GOAL_LINE);

    // Earlier frames leave no trace.
    ln_vec3 rewound = ball_at(host, frame, 3);
    assert_true(ball_at(host, frame, ROUND_SECONDS + 0.5).x == 0);
    ball_at(host, frame, ROUND_SECONDS + 2.4);
    ball = ball_at(host, frame, ROUND_SECONDS + 3);
    assert_memory_equal(&ball, &rewound, sizeof ball);
}

static void the_figure_runs_up_and_scores(void **state) {
    (void)state;
    ln_error error = {0};
    sample_host host = {.scene = ln_scene_create(&error),
                        .state = calloc(1, kick_sample.state_size),
                        .error = &error};
    assert_int_equal(rhi_device_create(&(rhi_device_desc){.backend = "null"}, &host.device),
                     RHI_OK);
    host.renderer =
        ln_renderer_create(&(ln_renderer_desc){.device = host.device, .scene = host.scene}, &error);
    host.sprites = ln_sprite_batch_create(&(ln_sprite_batch_desc){.device = host.device}, &error);
    sample_frame frame = {.width = 16, .height = 16};
    rhi_texture_desc target = {.width = 16, .height = 16, .usage = RHI_TEXTURE_TARGET};
    assert_int_equal(rhi_texture_create(host.device, &target, &frame.target), RHI_OK);
    assert_int_equal(kick_sample.start(&host), STATUS_OK);
    watch_a_round(&host, &frame);
    kick_sample.stop(&host);
    free(host.state);
    ln_sprite_batch_destroy(host.sprites);
    ln_renderer_destroy(host.renderer);
    ln_scene_destroy(host.scene);
    rhi_device_destroy(host.device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turned_box_meets_a_sphere_only_if_both_filters_allow),
        cmocka_unit_test(a_pendulum_and_a_spring_obey_their_formulas),
        cmocka_unit_test(particles_land_on_a_capsule_and_on_the_ground),
        cmocka_unit_test(nothing_enters_the_body),
        cmocka_unit_test(threads_keep_their_lengths),
        cmocka_unit_test(at_rest_they_hang_straight_down),
        cmocka_unit_test(they_swing_during_the_kick),
        cmocka_unit_test(the_braid_stays_outside_the_cape),
        cmocka_unit_test(nothing_jumps_where_the_round_loops),
        cmocka_unit_test(a_time_gives_the_same_bits_in_any_order),
        cmocka_unit_test(the_figure_runs_up_and_scores),
    };
    return cmocka_run_group_tests(tests, record_a_round, drop_the_round);
}

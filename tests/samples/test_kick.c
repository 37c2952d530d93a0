// The kick's collisions against worked-out values, and the course of its game, on the null backend.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "kick/collision.h"
#include "kick/pitch.h"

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
    float highest = 0;
    ln_vec3 ball = {0};
    for (int tenth = 0; tenth < 60; tenth++) {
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
    }
    assert_string_equal(story, "irki");
    assert_true(blends >= 6);
    assert_true(highest > 0.5F && highest < GOAL_HEIGHT);
    assert_true(ball.x > GOAL_LINE);

    // Earlier frames leave no trace.
    ln_vec3 rewound = ball_at(host, frame, 3);
    assert_true(ball_at(host, frame, 6.5).x == 0);
    ball_at(host, frame, 8.4);
    ball = ball_at(host, frame, 9);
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
        cmocka_unit_test(the_figure_runs_up_and_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Assertions on the renderer's value types.
#ifndef LANTERN_TESTS_SCENE_CHECKS_H
#define LANTERN_TESTS_SCENE_CHECKS_H

#include <lantern/scene.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline void check_near(ln_vec3 got, ln_vec3 wanted, const char *file, int line) {
    if (!(fabsf(got.x - wanted.x) + fabsf(got.y - wanted.y) + fabsf(got.z - wanted.z) < 1e-4f))
        fail_msg("%s:%d: (%g, %g, %g) is not (%g, %g, %g)", file, line, got.x, got.y, got.z,
                 wanted.x, wanted.y, wanted.z);
}

#define assert_at(point, x, y, z) check_near((point), (ln_vec3){x, y, z}, __FILE__, __LINE__)
#define assert_near(value, wanted) assert_at(((ln_vec3){(value), 0, 0}), wanted, 0, 0)

static inline void assert_mentions(const char *message, const char *words) {
    if (!strstr(message, words))
        fail_msg("\"%s\" lacks \"%s\"", message, words);
}

static inline void evaluate_at(ln_scene *scene, double time) {
    assert_true(ln_scene_evaluate(scene, &(ln_moment){.time = time}, NULL));
}

static inline ln_vec3 position_of(const ln_scene *scene, ln_node node) {
    ln_mat4 world = ln_node_world(scene, node);
    return (ln_vec3){world.m[12], world.m[13], world.m[14]};
}

static inline int create_scene(void **state) {
    *state = ln_scene_create(NULL);
    return *state == NULL;
}

static inline int destroy_scene(void **state) {
    ln_scene_destroy(*state);
    return 0;
}

#define SCENE_TEST(function) cmocka_unit_test_setup_teardown(function, create_scene, destroy_scene)

#endif

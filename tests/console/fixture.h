// A device with one of everything, made afresh for each test.
#ifndef FIXTURE_H
#define FIXTURE_H

#include <csim.h>
#include <csim_compiler.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    FIXTURE_BLOCK_SIZE = 256 << 10,
    FIXTURE_SIZE = 8, // of images
    FIXTURE_PITCH = FIXTURE_SIZE * 4,
    FIXTURE_ALL_CACHES = CSIM_CACHE_IMAGE | CSIM_CACHE_SHADER | CSIM_CACHE_DESCRIPTOR,
};

#define FIXTURE_POISON 0xcdcdcdcdu
#define FIXTURE_RED 0xff0000ffu
#define FIXTURE_GREEN 0xff00ff00u
#define FIXTURE_BLUE 0xffff0000u

typedef struct test_fixture {
    csim_device *device;
    csim_queue *queue;
    csim_cmdbuf *cmd;
    csim_block *commands, *code, *images, *descriptors;
    csim_block *shared; // uncached on both sides
    csim_block *local;  // the GPU's alone
    uint32_t *words;    // of `shared`
    csim_address shared_at, local_at;
    uint32_t code_used, images_used;
    csim_block *extra_blocks[CSIM_MAX_BLOCKS];
    csim_queue *extra_queues[CSIM_MAX_QUEUES];
    _Atomic csim_fault first_fault;
    char message[1024];
} test_fixture;

int fixture_setup(void **state);
// Fails if a fault was not expected.
int fixture_teardown(void **state);
#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_setup, fixture_teardown)

// These live until the test ends.
csim_block *fixture_block(test_fixture *fixture, csim_block_desc desc);
csim_queue *fixture_queue(test_fixture *fixture, csim_queue_desc desc);
// Zero for the format and size means RGBA8 and FIXTURE_SIZE.
csim_view_desc fixture_place(test_fixture *fixture, csim_image_layout layout);
csim_view fixture_view(test_fixture *fixture, csim_view_desc desc);
csim_view fixture_target(test_fixture *fixture, csim_format format);
// `body` follows the version line.
csim_shader fixture_shader(test_fixture *fixture, csim_stage stage, const char *body);

// These record.
void fixture_bind_shader(test_fixture *fixture, csim_stage stage, const char *body);
void fixture_bind_targets(test_fixture *fixture, const csim_view *color, const csim_view *depth);
void fixture_clear(test_fixture *fixture, const csim_view *target, uint32_t rgba);
void fixture_draw_everywhere(test_fixture *fixture, const char *fragment_body);
// Writes image descriptor `index`, and binds it to slot 0 with a nearest sampler.
void fixture_bind_texture(test_fixture *fixture, csim_stage stage, uint32_t index,
                          const csim_view *view);
void fixture_draw_texture(test_fixture *fixture);
void fixture_bind_storage(test_fixture *fixture, uint32_t slot, csim_address address);

void fixture_submit(test_fixture *fixture, csim_queue *queue);
// Submits what was recorded and waits for it.
csim_result fixture_run(test_fixture *fixture);
// Runs, and then gives the 4-byte texels of a FIXTURE_SIZE image.
const uint32_t *fixture_read(test_fixture *fixture, const csim_view *view);

// Asserts which fault came first, and forgets it. After a queue's fault, replaces the queue.
#define expect_fault(fixture, name) assert_string_equal(fixture_take_fault(fixture), #name)
#define expect_run_fault(fixture, name)                       \
    do {                                                      \
        assert_int_equal(fixture_run(fixture), CSIM_FAULTED); \
        expect_fault(fixture, name);                          \
    } while (0)
#define expect_run(fixture) assert_int_equal(fixture_run(fixture), CSIM_OK)
const char *fixture_take_fault(test_fixture *fixture);

#endif

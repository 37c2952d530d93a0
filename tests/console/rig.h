// A device with one of everything, made afresh for each test.
#ifndef RIG_H
#define RIG_H

#include <csim.h>
#include <csim_compiler.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    RIG_BLOCK_SIZE = 256 << 10,
    RIG_SIZE = 8, // of images
    RIG_PITCH = RIG_SIZE * 4,
    RIG_ALL_CACHES = CSIM_CACHE_IMAGE | CSIM_CACHE_SHADER | CSIM_CACHE_DESCRIPTOR,
};

#define RIG_POISON 0xcdcdcdcdu
#define RIG_RED 0xff0000ffu
#define RIG_GREEN 0xff00ff00u
#define RIG_BLUE 0xffff0000u

typedef struct test_rig {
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
} test_rig;

int rig_setup(void **state);
// Fails if a fault was not expected.
int rig_teardown(void **state);
#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_setup, rig_teardown)

// These live until the test ends.
csim_block *rig_block(test_rig *rig, csim_block_desc desc);
csim_queue *rig_queue(test_rig *rig, csim_queue_desc desc);
// Zero for the format and size means RGBA8 and RIG_SIZE.
csim_view_desc rig_place(test_rig *rig, csim_image_layout layout);
csim_view rig_view(test_rig *rig, csim_view_desc desc);
csim_view rig_target(test_rig *rig, csim_format format);
// `body` follows the version line.
csim_shader rig_shader(test_rig *rig, csim_stage stage, const char *body);

// These record.
void rig_bind_shader(test_rig *rig, csim_stage stage, const char *body);
void rig_bind_targets(test_rig *rig, const csim_view *color, const csim_view *depth);
void rig_clear(test_rig *rig, const csim_view *target, uint32_t rgba);
void rig_draw_everywhere(test_rig *rig, const char *fragment_body);
// Writes image descriptor `index`, and binds it to slot 0 with a nearest sampler.
void rig_bind_texture(test_rig *rig, csim_stage stage, uint32_t index, const csim_view *view);
void rig_draw_texture(test_rig *rig);
void rig_bind_storage(test_rig *rig, uint32_t slot, csim_address address);

void rig_submit(test_rig *rig, csim_queue *queue);
// Submits what was recorded and waits for it.
csim_result rig_run(test_rig *rig);
// Runs, and then gives the 4-byte texels of a RIG_SIZE image.
const uint32_t *rig_read(test_rig *rig, const csim_view *view);

// Asserts which fault came first, and forgets it. After a queue's fault, replaces the queue.
#define expect_fault(rig, name) assert_string_equal(rig_take_fault(rig), #name)
#define expect_run_fault(rig, name)                   \
    do {                                              \
        assert_int_equal(rig_run(rig), CSIM_FAULTED); \
        expect_fault(rig, name);                      \
    } while (0)
#define expect_run(rig) assert_int_equal(rig_run(rig), CSIM_OK)
const char *rig_take_fault(test_rig *rig);

#endif

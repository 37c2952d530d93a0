/* A validating device on the null backend, with one of each object, and the messages it sends. */
#ifndef TESTS_RHI_FIXTURE_H
#define TESTS_RHI_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <rhi/backend.h>

#define OK(call) assert_int_equal(call, RHI_OK)

const rhi_backend *rhi_null_backend(void);

typedef struct inbox {
    uint32_t count;
    rhi_message_id first_id;
    char first_text[2048];
} inbox;

typedef struct fixture {
    inbox inbox;
    rhi_device *device;
    rhi_buffer geometry; /* 256 bytes of vertices, indices, uniforms or arguments */
    rhi_buffer words;    /* 1,024 bytes of storage */
    rhi_buffer results;  /* 4,096 bytes of readback */
    rhi_texture target;  /* 16x16, in COLOR_TARGET */
    rhi_texture picture; /* 8x8 with two mips, in SHADER_READ */
    rhi_sampler sampler;
    rhi_shader draw_shader, fill_shader;
    rhi_pipeline draw, fill;
    rhi_bind_group frame_group, picture_group, words_group;
    rhi_query_pool timestamps, occlusion; /* 4 each */
    rhi_fence fence;
    rhi_swapchain swapchain;
    rhi_list *list; /* begun for the graphics queue */
} fixture;

rhi_message_sink sink_into(inbox *messages);

void fixture_open(fixture *f);
void fixture_close(fixture *f);

rhi_graphics_pipeline_desc fixture_pipeline_desc(const fixture *f);

/* Submits `list` and begins another, for `next_queue`. */
rhi_result fixture_submit(fixture *f, rhi_queue next_queue);

void fixture_begin_pass(fixture *f);

/* Begins a pass and binds all that a draw needs. */
void fixture_prepare_draw(fixture *f);

void fixture_dispatch(fixture *f);

/* Two buffers, "first" and "second", in the same place of a new heap. */
rhi_heap fixture_create_aliases(fixture *f, rhi_buffer pair[2]);

#endif

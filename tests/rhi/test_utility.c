/* Mistakes with the utility commands and the optional parts of passes and pipelines, and what a
 * backend without those features is spared. */
#include <string.h>

#include "rig.h"

typedef struct mistake {
    void (*make)(rig *r);
    rhi_message_id id;
    const char *words;
} mistake;

static rhi_texture create(rig *r, rhi_format format, uint32_t sample_count,
                          rhi_texture_usage usage) {
    rhi_texture texture;
    rhi_texture_create(r->device,
                       &(rhi_texture_desc){"made", .format = format, .width = 8, .height = 8,
                                           .sample_count = sample_count, .usage = usage},
                       &texture);
    return texture;
}

static void blit_between(rig *r, rhi_texture_region dest, rhi_texture source) {
    rhi_cmd_blit(r->list, &(rhi_blit_desc){dest, .source.texture = source});
}

static rhi_texture create_blittable(rig *r) {
    return create(r, RHI_FORMAT_RGBA8_UNORM, 1, RHI_TEXTURE_GENERATES_MIPS);
}

static void blit_without_usage(rig *r) {
    blit_between(r, (rhi_texture_region){.texture = create_blittable(r)}, r->picture);
}

static void blit_past_the_edge(rig *r) {
    blit_between(r, (rhi_texture_region){create_blittable(r), .x = 4, .width = UINT32_MAX - 1},
                 create_blittable(r));
}

static void blit_to_itself(rig *r) {
    rhi_texture texture = create_blittable(r);
    blit_between(r, (rhi_texture_region){.texture = texture}, texture);
}

static void blit_in_the_wrong_state(rig *r) {
    blit_between(r, (rhi_texture_region){.texture = create_blittable(r)}, create_blittable(r));
    rig_submit(r, RHI_QUEUE_GRAPHICS);
}

static void blit_in_a_pass(rig *r) {
    rig_begin_pass(r);
    blit_to_itself(r);
}

static void blit_of_integers(rig *r) {
    create(r, RHI_FORMAT_R32_UINT, 1, RHI_TEXTURE_BLIT_DEST);
}

static void mips_that_are_not_there(rig *r) {
    rhi_cmd_generate_mips(r->list, &(rhi_mips_desc){create_blittable(r), .range.mip_count = 2});
}

static void resolve_to_colour(rig *r) {
    rhi_cmd_resolve_depth(
        r->list,
        &(rhi_depth_resolve_desc){create_blittable(r),
                                  .source = create(r, RHI_FORMAT_D32_FLOAT, 4,
                                                   RHI_TEXTURE_TARGET | RHI_TEXTURE_BLIT_SOURCE)});
}

static void clear_without_usage(rig *r) {
    rhi_cmd_clear_storage(r->list, &(rhi_storage_clear_desc){.texture = r->picture});
}

static void fill_of_half_a_word(rig *r) {
    rhi_cmd_fill_buffer(r->list, r->results, 0, 6, 0);
}

static void fill_past_the_end(rig *r) {
    rhi_cmd_fill_buffer(r->list, r->words, 4, 1024, 0);
}

static void fill_in_the_wrong_state(rig *r) {
    rhi_cmd_fill_buffer(r->list, r->words, 0, 4, 0);
    rig_submit(r, RHI_QUEUE_GRAPHICS);
}

static void size_beside_a_target(rig *r) {
    rhi_cmd_begin_pass(r->list, &(rhi_pass_desc){.colors = {{.texture = r->target}}, .width = 4});
}

static void stencil_load_alone(rig *r) {
    rhi_cmd_begin_pass(r->list, &(rhi_pass_desc){.depth = {create(r, RHI_FORMAT_D32_FLOAT_S8, 1,
                                                                  RHI_TEXTURE_TARGET),
                                                           .stencil_load = RHI_LOAD_KEEP}});
}

static rhi_pipeline create_restarting(rig *r, rhi_topology topology) {
    rhi_graphics_pipeline_desc desc = rig_pipeline_desc(r);
    desc.topology = topology;
    desc.primitive_restart = RHI_RESTART_UINT32;
    rhi_pipeline pipeline;
    rhi_graphics_pipeline_create(r->device, &desc, &pipeline);
    return pipeline;
}

static void restart_of_a_list(rig *r) {
    create_restarting(r, RHI_TOPOLOGY_TRIANGLES);
}

static void restart_of_the_other_type(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_set_pipeline(r->list, create_restarting(r, RHI_TOPOLOGY_LINE_STRIP));
    rhi_cmd_set_index_buffer(r->list, r->geometry, 0, RHI_INDEX_UINT32);
    rhi_cmd_draw_indexed(r->list, 2, 1, 0, 0, 0);
    assert_int_equal(r->inbox.count, 0);
    rhi_cmd_set_index_buffer(r->list, r->geometry, 0, RHI_INDEX_UINT16);
    rhi_cmd_draw_indexed(r->list, 2, 1, 0, 0, 0);
}

static void second_source_that_is_not_there(rig *r) {
    rhi_graphics_pipeline_desc desc = rig_pipeline_desc(r);
    desc.colors[0].alpha.dest = RHI_FACTOR_SOURCE1_ALPHA;
    rhi_graphics_pipeline_create(r->device, &desc, &(rhi_pipeline){0});
}

static void astc_off_the_grid(rig *r) {
    create(r, RHI_FORMAT_ASTC_6X6_UNORM, 1, 0);
}

static void each_mistake_is_named(void **state) {
    (void)state;
    static const mistake mistakes[] = {
        {blit_without_usage, RHI_MESSAGE_BAD_DESC, "without RHI_TEXTURE_BLIT_SOURCE"},
        {blit_past_the_edge, RHI_MESSAGE_BAD_DESC, "within 8x8"},
        {blit_to_itself, RHI_MESSAGE_BAD_DESC, "to itself"},
        {blit_in_the_wrong_state, RHI_MESSAGE_WRONG_STATE, "rhi_cmd_blit"},
        {blit_in_a_pass, RHI_MESSAGE_BAD_DESC, "in a pass"},
        {blit_of_integers, RHI_MESSAGE_BAD_DESC, "integer"},
        {mips_that_are_not_there, RHI_MESSAGE_BAD_DESC, "has 1 mips"},
        {resolve_to_colour, RHI_MESSAGE_BAD_DESC, "RGBA8_UNORM"},
        {clear_without_usage, RHI_MESSAGE_BAD_DESC, "without RHI_TEXTURE_CLEARABLE"},
        {fill_of_half_a_word, RHI_MESSAGE_ALIGNMENT, "is 6"},
        {fill_past_the_end, RHI_MESSAGE_RANGE, "1024"},
        {fill_in_the_wrong_state, RHI_MESSAGE_WRONG_STATE, "COPY_DEST"},
        {size_beside_a_target, RHI_MESSAGE_BAD_DESC, "`width`"},
        {stencil_load_alone, RHI_MESSAGE_BAD_DESC, "`separate_stencil`"},
        {restart_of_a_list, RHI_MESSAGE_BAD_DESC, "strips"},
        {restart_of_the_other_type, RHI_MESSAGE_PIPELINE_MISMATCH, "16 bits"},
        {second_source_that_is_not_there, RHI_MESSAGE_BAD_DESC, "index = 1"},
        {astc_off_the_grid, RHI_MESSAGE_BAD_DESC, "block"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        rig r;
        rig_open(&r);
        mistakes[i].make(&r);
        if (r.inbox.first_id != mistakes[i].id || !strstr(r.inbox.first_text, mistakes[i].words))
            fail_msg("mistake %zu gave message %d: %s", i, r.inbox.first_id, r.inbox.first_text);
        rhi_device_destroy(r.device);
    }
}

static void an_imported_texture_can_be_blitted(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rhi_texture_import_desc desc = {{.width = 8, .height = 8, .usage = RHI_TEXTURE_GENERATES_MIPS},
                                    .native = 1,
                                    .state = RHI_STATE_COLOR_TARGET};
    rhi_texture dest, source;
    OK(rhi_texture_import(r.device, &desc, &dest));
    desc.state = RHI_STATE_SHADER_READ;
    OK(rhi_texture_import(r.device, &desc, &source));
    blit_between(&r, (rhi_texture_region){.texture = dest}, source);
    OK(rig_submit(&r, RHI_QUEUE_GRAPHICS));
    rhi_texture_destroy(r.device, dest);
    rhi_texture_destroy(r.device, source);
    rig_close(&r);
    assert_int_equal(r.inbox.count, 0);
}

static void a_leaked_texture_is_one_leak(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    rhi_texture_destroy(r.device, create_blittable(&r));
    create(&r, RHI_FORMAT_RGBA8_UNORM, 1, RHI_TEXTURE_GENERATES_MIPS | RHI_TEXTURE_CLEARABLE);
    rig_close(&r);
    assert_int_equal(r.inbox.count, 1);
    assert_int_equal(r.inbox.first_id, RHI_MESSAGE_LEAK);
}

/* ---- A backend with only the first release's features ---- */

static rhi_be_depth_target given_depth;

static rhi_result create_plain_device(const rhi_host *host, const rhi_be_device_desc *desc,
                                      rhi_be_device_info *info, rhi_be_device **device) {
    rhi_result result = rhi_null_backend()->device_create(host, desc, info, device);
    info->features &= RHI_FEATURE_PRESENT;
    return result;
}

static void note_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    (void)list;
    given_depth = desc->depth;
}

static rhi_result run_pass(rhi_device *device, const rhi_pass_desc *desc) {
    rhi_list *list;
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_begin_pass(list, desc);
    rhi_cmd_end_pass(list);
    return rhi_list_submit(list);
}

static rhi_color_space color_space_got(rhi_device *device, rhi_color_space wish) {
    rhi_swapchain swapchain;
    OK(rhi_swapchain_create(device, &(rhi_swapchain_desc){.color_space = wish}, &swapchain));
    rhi_color_space got = rhi_swapchain_get_info(device, swapchain).color_space;
    rhi_swapchain_destroy(device, swapchain);
    return got;
}

static void an_older_backend_meets_nothing_new(void **state) {
    (void)state;
    rhi_backend table = *rhi_null_backend();
    table.device_create = create_plain_device;
    table.cmd_begin_pass = note_pass;
    rig r = {0};
    OK(rhi_device_create(
        &(rhi_device_desc){.backend_table = &table, .messages = sink_into(&r.inbox)}, &r.device));
    rhi_pass_desc pass = {.depth = {create(&r, RHI_FORMAT_D32_FLOAT_S8, 1, RHI_TEXTURE_TARGET),
                                    .load = RHI_LOAD_DISCARD, .store = RHI_STORE_DISCARD,
                                    .separate_stencil = true, .stencil_load = RHI_LOAD_KEEP}};
    OK(run_pass(r.device, &pass));
    assert_int_equal(given_depth.load, RHI_LOAD_KEEP);
    assert_int_equal(given_depth.store, RHI_STORE_KEEP);
    pass.depth.load = RHI_LOAD_CLEAR;
    assert_int_equal(run_pass(r.device, &pass), RHI_ERROR_UNSUPPORTED);
    assert_int_equal(run_pass(r.device, &(rhi_pass_desc){.width = 1, .height = 1}),
                     RHI_ERROR_UNSUPPORTED);
    assert_int_equal(rhi_device_get_format_support(r.device, RHI_FORMAT_EAC_R11_UNORM).caps, 0);
    assert_int_equal(rhi_device_get_format_support(r.device, RHI_FORMAT_ASTC_8X8_SRGB).caps, 0);
    assert_int_equal(color_space_got(r.device, RHI_COLOR_SPACE_HDR10), RHI_COLOR_SPACE_SRGB);
    rhi_device_destroy(r.device);
}

static void a_swapchain_tells_its_colour_space(void **state) {
    (void)state;
    rig r;
    rig_open(&r);
    for (rhi_color_space wish = 0; wish <= RHI_COLOR_SPACE_HDR10; wish++)
        assert_int_equal(color_space_got(r.device, wish), wish);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(an_imported_texture_can_be_blitted),
        cmocka_unit_test(a_leaked_texture_is_one_leak),
        cmocka_unit_test(an_older_backend_meets_nothing_new),
        cmocka_unit_test(a_swapchain_tells_its_colour_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Features, arrays, separate samplers, texel buffers and constants, above a watched null backend.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rhi/capture.h>

#include "features.glsl.h"
#include "fixture.h"
#include "sized_point.glsl.h"

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

/* What the backend is told to say, and what it is given. */
static struct {
    rhi_features withheld;
    const char *shader_target;
    uint32_t constants[RHI_MAX_CONSTANTS];
    rhi_layout_inputs inputs;
} backend;

static rhi_result create_device(const rhi_host *host, const rhi_be_device_desc *desc,
                                rhi_be_device_info *info, rhi_be_device **device) {
    rhi_result result = rhi_null_backend()->device_create(host, desc, info, device);
    info->features &= ~backend.withheld;
    info->shader_target = backend.shader_target;
    return result;
}

static rhi_result create_layout(rhi_be_device *device, const rhi_layout *desc,
                                rhi_be_layout **layout) {
    backend.inputs = desc->inputs;
    return rhi_null_backend()->layout_create(device, desc, layout);
}

static rhi_result create_pipeline(rhi_be_device *device, const rhi_be_shader *shader,
                                  const rhi_compute_pipeline_desc *desc,
                                  rhi_be_pipeline **pipeline) {
    assert_null(desc->constants);
    memcpy(backend.constants, shader->constants, sizeof backend.constants);
    return rhi_null_backend()->compute_pipeline_create(device, shader, desc, pipeline);
}

typedef struct shader_fixture {
    inbox inbox;
    rhi_backend table;
    rhi_device *device;
    rhi_shader shader;
    rhi_binding maps[4];
    rhi_bind_group_desc groups[3]; /* all that the shader needs, and right */
} shader_fixture;

static shader_fixture *open_device(rhi_features withheld, const char *shader_target,
                                   const char *capture_path) {
    static shader_fixture f;
    f = (shader_fixture){.table = *rhi_null_backend()};
    f.table.device_create = create_device;
    f.table.layout_create = create_layout;
    f.table.compute_pipeline_create = create_pipeline;
    backend.withheld = withheld;
    backend.shader_target = shader_target;
    OK(rhi_device_create(&(rhi_device_desc){.backend_table = &f.table,
                                            .validate = true,
                                            .capture_path = capture_path,
                                            .messages = sink_into(&f.inbox)},
                         &f.device));
    return &f;
}

static rhi_result create_shader(shader_fixture *f, rhi_bytes package) {
    return rhi_shader_create(f->device, &(rhi_shader_desc){"features", package}, &f->shader);
}

static rhi_binding texture(shader_fixture *f, const char *label, rhi_format format) {
    rhi_binding made = {0};
    rhi_list *list;
    OK(rhi_texture_create(f->device,
                          &(rhi_texture_desc){label, .format = format, .width = 1, .height = 1},
                          &made.texture));
    OK(rhi_list_begin(f->device, NULL, &list));
    rhi_cmd_texture_barrier(list, made.texture, RHI_STATE_UNDEFINED, RHI_STATE_SHADER_READ);
    OK(rhi_list_submit(list));
    return made;
}

static rhi_binding sampler(shader_fixture *f, rhi_sampler_desc desc) {
    rhi_binding made = {0};
    OK(rhi_sampler_create(f->device, &desc, &made.sampler));
    return made;
}

static rhi_binding buffer(shader_fixture *f, const char *label, rhi_buffer_usage usage,
                          rhi_format format) {
    rhi_binding made = {.format = format};
    OK(rhi_buffer_create(f->device, &(rhi_buffer_desc){label, 1024, .usage = usage}, &made.buffer));
    return made;
}

static shader_fixture *open_fixture(const char *capture_path) {
    const rhi_filter nearest = RHI_FILTER_NEAREST;
    shader_fixture *f = open_device(0, NULL, capture_path);
    OK(create_shader(f, RHI_BYTES(features_package)));
    for (uint32_t i = 0; i < COUNT_OF(f->maps); i++)
        f->maps[i] = texture(f, "map", RHI_FORMAT_RGBA8_UNORM);
    f->groups[0] = (rhi_bind_group_desc){"textures",
                                         f->shader,
                                         0,
                                         {{.elements = f->maps, .element_count = 4},
                                          [2] = texture(f, "ids", RHI_FORMAT_R32_UINT),
                                          texture(f, "depths", RHI_FORMAT_D16_UNORM)}};
    f->groups[1] = (rhi_bind_group_desc){
        "samplers",
        f->shader,
        1,
        {sampler(f, (rhi_sampler_desc){.label = "linear"}),
         sampler(f, (rhi_sampler_desc){"nearest", nearest, nearest, .mip_filter = nearest}),
         sampler(f, (rhi_sampler_desc){"shadow", .compare = RHI_COMPARE_LESS})}};
    f->groups[2] =
        (rhi_bind_group_desc){"buffers",
                              f->shader,
                              2,
                              {buffer(f, "weights", RHI_BUFFER_STORAGE, RHI_FORMAT_RGBA16_FLOAT),
                               buffer(f, "sums", RHI_BUFFER_STORAGE, RHI_FORMAT_NONE),
                               buffer(f, "table", RHI_BUFFER_UNIFORM, RHI_FORMAT_NONE)}};
    return f;
}

static void expect_message(shader_fixture *f, rhi_message_id id, const char *words) {
    if (f->inbox.count != 1 || f->inbox.first_id != id || !strstr(f->inbox.first_text, words))
        fail_msg("wanted id %d with \"%s\"; got %u messages, first %d: %s", id, words,
                 f->inbox.count, f->inbox.first_id, f->inbox.first_text);
    f->inbox = (inbox){0};
}

/* The tests leave their objects to the device. */
static void close_fixture(shader_fixture *f) {
    assert_string_equal(f->inbox.first_text, "");
    rhi_device_destroy(f->device);
}

static void missing_features_are_named(void **state) {
    (void)state;
    shader_fixture *f = open_device(
        RHI_FEATURE_TEXEL_BUFFERS | RHI_FEATURE_SPECIALIZATION | RHI_FEATURE_INT64, NULL, NULL);
    backend.inputs = 0;
    assert_int_equal(create_shader(f, RHI_BYTES(features_package)), RHI_ERROR_UNSUPPORTED);
    expect_message(f, RHI_MESSAGE_UNSUPPORTED,
                   "lacks texel buffers (RHI_FEATURE_TEXEL_BUFFERS), specialisation constants "
                   "(RHI_FEATURE_SPECIALIZATION);");
    assert_int_equal(backend.inputs, 0);
    assert_false(rhi_device_get_format_support(f->device, RHI_FORMAT_R32_FLOAT).caps &
                 RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER);
    close_fixture(f);
}

static void only_points_need_point_sprites(void **state) {
    (void)state;
    for (int has_them = 0; has_them < 2; has_them++) {
        shader_fixture *f = open_device(has_them ? 0 : RHI_FEATURE_POINT_SPRITES, NULL, NULL);
        OK(create_shader(f, RHI_BYTES(sized_point_package)));
        assert_int_equal(backend.inputs, has_them ? RHI_LAYOUT_POINT_SPRITES : 0);
        rhi_graphics_pipeline_desc desc = {.shader = f->shader,
                                           .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
        rhi_pipeline pipeline;
        OK(rhi_graphics_pipeline_create(f->device, &desc, &pipeline));
        desc.topology = RHI_TOPOLOGY_POINTS;
        assert_int_equal(rhi_graphics_pipeline_create(f->device, &desc, &pipeline),
                         has_them ? RHI_OK : RHI_ERROR_UNSUPPORTED);
        if (!has_them)
            expect_message(f, RHI_MESSAGE_UNSUPPORTED, "RHI_FEATURE_POINT_SPRITES");
        close_fixture(f);
    }
}

static void a_device_chooses_its_targets(void **state) {
    (void)state;
    shader_fixture *f = open_device(0, "absent,spirv", NULL);
    OK(create_shader(f, RHI_BYTES(features_package)));
    close_fixture(f);
    f = open_device(0, "dxil,dxbc", NULL);
    assert_int_equal(create_shader(f, RHI_BYTES(features_package)), RHI_ERROR_UNSUPPORTED);
    expect_message(f, RHI_MESSAGE_BAD_SHADER_PACKAGE,
                   "install DXC, and run `lantern-shaderc old.lsp -o new.lsp`");
    close_fixture(f);
}

static void bindings_are_found_by_name(void **state) {
    (void)state;
    static const struct {
        const char *name;
        rhi_binding_place place;
    } declared[] = {{"maps", {0, 0, 4}},
                    {"depths", {0, 3, 0}},
                    {"id_sampler", {1, 1, 0}},
                    {"Table", {2, 2, 0}},
                    {"table", {2, 2, 0}}};
    shader_fixture *f = open_fixture(NULL);
    rhi_binding_place place;
    for (uint32_t i = 0; i < COUNT_OF(declared); i++) {
        assert_true(rhi_shader_find_binding(f->device, f->shader, declared[i].name, &place));
        assert_memory_equal(&place, &declared[i].place, sizeof place);
    }
    assert_false(rhi_shader_find_binding(f->device, f->shader, "map", &place));
    assert_false(rhi_shader_find_binding(f->device, f->shader, "", &place));
    assert_false(rhi_shader_find_binding(f->device, (rhi_shader){0}, "maps", &place));
    close_fixture(f);
}

static void refuse_binding(shader_fixture *f, uint32_t group, uint32_t number, rhi_binding wrong,
                           rhi_message_id id, const char *words) {
    rhi_bind_group_desc desc = f->groups[group];
    desc.bindings[number] = wrong;
    rhi_bind_group made;
    assert_true(rhi_bind_group_create(f->device, &desc, &made) < 0);
    expect_message(f, id, words);
}

static void mistakes_with_arrays(void **state) {
    (void)state;
    shader_fixture *f = open_fixture(NULL);
    const rhi_binding array = f->groups[0].bindings[0];
    refuse_binding(f, 0, 0, (rhi_binding){.elements = f->maps, .element_count = 3},
                   RHI_MESSAGE_BAD_DESC, "array of 4, and 3");
    refuse_binding(f, 0, 0, (rhi_binding){.element_count = 4}, RHI_MESSAGE_BAD_DESC,
                   "array of 4, and 0");
    refuse_binding(f, 0, 0, f->maps[0], RHI_MESSAGE_BINDING_MISSING, "in the array's `elements`");
    refuse_binding(f, 0, 2, array, RHI_MESSAGE_BAD_DESC, "no array at binding 2");
    f->maps[3] = f->groups[0].bindings[2];
    refuse_binding(f, 0, 0, array, RHI_MESSAGE_BINDING_MISMATCH, "\"ids\" at binding 0 (maps[3])");
    f->maps[3] = (rhi_binding){0};
    refuse_binding(f, 0, 0, array, RHI_MESSAGE_BINDING_MISSING, "binding 0 (maps[3])");
    f->maps[3] = array;
    refuse_binding(f, 0, 0, array, RHI_MESSAGE_BAD_DESC, "maps[3]");
    f->maps[3] = f->maps[0];
    f->groups[0].bindings[0].texture = f->maps[0].texture;
    refuse_binding(f, 0, 2, f->groups[0].bindings[2], RHI_MESSAGE_BAD_DESC,
                   "maps[0] is given twice");
    close_fixture(f);
}

static void mistakes_with_texel_buffers(void **state) {
    (void)state;
    shader_fixture *f = open_fixture(NULL);
    rhi_buffer words = f->groups[2].bindings[0].buffer, table = f->groups[2].bindings[2].buffer;
    const rhi_format wide = RHI_FORMAT_RGBA32_FLOAT;
    refuse_binding(f, 2, 0, (rhi_binding){.buffer = words}, RHI_MESSAGE_BINDING_MISSING,
                   "set `format`");
    refuse_binding(f, 2, 0, (rhi_binding){words, .format = RHI_FORMAT_R32_UINT},
                   RHI_MESSAGE_BINDING_MISMATCH, "R32_UINT holds unsigned integers");
    refuse_binding(f, 2, 0, (rhi_binding){words, .format = RHI_FORMAT_BC1_UNORM},
                   RHI_MESSAGE_UNSUPPORTED, "format");
    refuse_binding(f, 2, 0, (rhi_binding){words, .size = 24, .format = wide}, RHI_MESSAGE_BAD_DESC,
                   "whole texels");
    refuse_binding(f, 2, 0, (rhi_binding){words, .offset = 16, .format = wide},
                   RHI_MESSAGE_ALIGNMENT, "offset");
    refuse_binding(f, 2, 0, (rhi_binding){table, .format = wide}, RHI_MESSAGE_USAGE,
                   "RHI_BUFFER_STORAGE");
    refuse_binding(f, 2, 1, (rhi_binding){words, .format = wide}, RHI_MESSAGE_BINDING_MISMATCH,
                   "layout qualifier");
    refuse_binding(f, 1, 1, (rhi_binding){0}, RHI_MESSAGE_BINDING_MISSING,
                   "(id_sampler) needs a sampler");
    close_fixture(f);
}

/* `doomed` is destroyed once the groups are made. */
static rhi_result dispatch(shader_fixture *f, rhi_state sums_state, rhi_sampler doomed) {
    rhi_pipeline pipeline;
    rhi_list *list;
    rhi_buffer sums = f->groups[2].bindings[1].buffer;
    OK(rhi_compute_pipeline_create(f->device, &(rhi_compute_pipeline_desc){.shader = f->shader},
                                   &pipeline));
    OK(rhi_list_begin(f->device, NULL, &list));
    rhi_cmd_buffer_barrier(list, sums, RHI_STATE_COMMON, sums_state);
    rhi_cmd_set_pipeline(list, pipeline);
    for (uint32_t i = 0; i < COUNT_OF(f->groups); i++) {
        rhi_bind_group group;
        OK(rhi_bind_group_create(f->device, &f->groups[i], &group));
        rhi_cmd_set_bind_group(list, group, NULL, 0);
    }
    rhi_sampler_destroy(f->device, doomed);
    rhi_cmd_dispatch(list, 1, 1, 1);
    rhi_cmd_buffer_barrier(list, sums, sums_state, RHI_STATE_COMMON);
    return rhi_list_submit(list);
}

static void refuse_dispatch(shader_fixture *f, rhi_binding *changed, rhi_binding wrong,
                            const char *words) {
    rhi_binding right = *changed;
    *changed = wrong;
    assert_int_equal(dispatch(f, RHI_STATE_SHADER_WRITE, (rhi_sampler){0}),
                     RHI_ERROR_INVALID_ARGUMENT);
    expect_message(f, RHI_MESSAGE_BINDING_MISMATCH, words);
    *changed = right;
}

static void pairs_and_states_are_checked_at_a_dispatch(void **state) {
    (void)state;
    shader_fixture *f = open_fixture(NULL);
    rhi_binding *samplers = f->groups[1].bindings;
    OK(dispatch(f, RHI_STATE_SHADER_WRITE, (rhi_sampler){0}));
    refuse_dispatch(f, &samplers[1], samplers[0],
                    "\"ids\" (2D, R32_UINT, 1x1) of group \"textures\" with sampler \"linear\" of "
                    "group \"samplers\": its "
                    "format cannot be filtered");
    refuse_dispatch(f, &samplers[0], samplers[2], "only for a shadow sampler");
    refuse_dispatch(f, &samplers[2], samplers[0], "give the sampler a `compare`");
    refuse_dispatch(f, &f->groups[0].bindings[3], f->maps[0], "use a depth format");
    OK(dispatch(f, RHI_STATE_SHADER_READ, (rhi_sampler){0}));
    expect_message(f, RHI_MESSAGE_WRONG_STATE,
                   "\"sums\" is in SHADER_READ, and is needed in SHADER_WRITE");
    assert_int_equal(dispatch(f, RHI_STATE_SHADER_WRITE, samplers[1].sampler),
                     RHI_ERROR_INVALID_ARGUMENT);
    expect_message(f, RHI_MESSAGE_STALE_HANDLE, "the sampler at binding 1");
    close_fixture(f);
}

static rhi_result specialize(shader_fixture *f, const rhi_constant *constants, uint32_t count) {
    rhi_pipeline pipeline;
    return rhi_compute_pipeline_create(
        f->device, &(rhi_compute_pipeline_desc){"p", f->shader, constants, count}, &pipeline);
}

static void constants_become_words(void **state) {
    (void)state;
    const rhi_constant given[] = {{"GAIN", .value = -2},    {.id = 4, 4294967295.0},
                                  {.id = 3, 0.5},           {"OFFSET", .value = -2147483648.0},
                                  {"SHADOWED", .value = 0}, {"ROWS", .value = 2}};
    const uint32_t defaults[] = {1, 0xffffffff, 3, 0x3f000000, 2};
    const uint32_t set[] = {0, 0x80000000, 0xffffffff, 0xc0000000, 2};
    shader_fixture *f = open_fixture(NULL);
    OK(specialize(f, NULL, 0));
    assert_memory_equal(backend.constants, defaults, sizeof defaults);
    OK(specialize(f, given, COUNT_OF(given)));
    assert_memory_equal(backend.constants, set, sizeof set);
    close_fixture(f);
}

static void mistakes_with_constants(void **state) {
    (void)state;
    const struct {
        rhi_constant wrong;
        const char *words;
    } mistakes[] = {
        {{"gain", .value = 1}, "\"gain\"; it has SHADOWED, OFFSET, STEPS, GAIN, ROWS"},
        {{"SHADOWED", .value = 2}, "cannot be 2; it is a bool"},
        {{"OFFSET", .value = 2147483648.0}, "it is an int"},
        {{"OFFSET", .value = 1.5}, "a whole number"},
        {{"OFFSET", .value = NAN}, "a whole number"},
        {{.id = 4, -1}, "STEPS cannot be -1"},
        {{"GAIN", .value = 1e39}, "a float"},
        {{"ROWS", .value = 5}, "`lantern-shaderc --constant ROWS=5`"},
    };
    shader_fixture *f = open_fixture(NULL);
    for (uint32_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_int_equal(specialize(f, &mistakes[i].wrong, 1), RHI_ERROR_INVALID_ARGUMENT);
        expect_message(f, RHI_MESSAGE_BAD_DESC, mistakes[i].words);
    }
    specialize(f, (rhi_constant[]){{"GAIN", .value = 1}, {.id = 8, 1}}, 2);
    expect_message(f, RHI_MESSAGE_BAD_DESC, "GAIN is set twice");
    specialize(f, NULL, 1);
    expect_message(f, RHI_MESSAGE_BAD_DESC, "`constants` is null");
    close_fixture(f);
}

static uint32_t own_number(void *user, uint32_t object) {
    (void)user;
    return object;
}

static void a_capture_holds_all_of_it(void **state) {
    const char *path = *state;
    rhi_constant given[2 * RHI_MAX_CONSTANTS] = {{"GAIN", .value = 0.1}, {.id = 2, -7}};
    for (uint32_t i = 2; i < COUNT_OF(given); i++)
        given[i].id = 100 + i;
    shader_fixture *f = open_fixture(path);
    OK(specialize(f, given, COUNT_OF(given)));
    OK(dispatch(f, RHI_STATE_SHADER_WRITE, (rhi_sampler){0}));
    close_fixture(f);

    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    rhi_capture_reader reader = {.file = {bytes, fread(bytes, 1, sizeof bytes, file)},
                                 .find_handle = own_number};
    fclose(file);
    remove(path);
    uint32_t textures = 0, samplers = 0, formats = 0, constants = 0;
    rhi_call call;
    do {
        OK(rhi_capture_read(&reader, &call));
        for (uint32_t i = 0; call.type == RHI_CALL_BIND_GROUP_CREATE && i < RHI_MAX_BINDINGS; i++) {
            const rhi_binding *binding = &call.as.bind_group.bindings[i];
            assert_null(binding->elements);
            textures += binding->texture.id != 0;
            samplers += binding->sampler.id != 0;
            formats += binding->format == RHI_FORMAT_RGBA16_FLOAT;
        }
        const rhi_compute_pipeline_desc *pipeline = &call.as.compute_pipeline;
        if (call.type != RHI_CALL_COMPUTE_PIPELINE_CREATE || !pipeline->constant_count)
            continue;
        constants += pipeline->constant_count;
        assert_string_equal(pipeline->constants[0].name, "GAIN");
        assert_true(pipeline->constants[0].value == 0.1 && pipeline->constants[1].value == -7);
        assert_true(!pipeline->constants[1].name && pipeline->constants[1].id == 2);
    } while (call.type != RHI_CALL_END);
    assert_int_equal(textures, 6);
    assert_int_equal(samplers, 3);
    assert_int_equal(formats, 1);
    assert_int_equal(constants, 2);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_features_are_named),
        cmocka_unit_test(only_points_need_point_sprites),
        cmocka_unit_test(a_device_chooses_its_targets),
        cmocka_unit_test(bindings_are_found_by_name),
        cmocka_unit_test(mistakes_with_arrays),
        cmocka_unit_test(mistakes_with_texel_buffers),
        cmocka_unit_test(pairs_and_states_are_checked_at_a_dispatch),
        cmocka_unit_test(constants_become_words),
        cmocka_unit_test(mistakes_with_constants),
        cmocka_unit_test_prestate(a_capture_holds_all_of_it, argv[1]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "sharing.h"

#include <stdio.h>
#include <string.h>

static uint32_t message_count;
static char last_message[2048];

static void keep_message(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity == RHI_SEVERITY_INFO)
        return;
    message_count++;
    snprintf(last_message, sizeof last_message, "%s", message->text);
}

rhi_result open_device(const char *backend, const rhi_native_desc *native, const char *capture,
                       rhi_device **device) {
    return rhi_device_create(&(rhi_device_desc){.backend = backend,
                                                .validate = true,
                                                .native_validation = true,
                                                .capture_path = capture,
                                                .messages.receive = keep_message,
                                                .native = native},
                             device);
}

void expect_message(const char *words) {
    uint32_t count = message_count;
    message_count = 0;
    if (count != (words != NULL) || (words && !strstr(last_message, words)))
        fail_msg("wanted \"%s\"; got %u messages, the last: %s", words ? words : "", count,
                 last_message);
}

void expect_refusal(const char *backend, const rhi_native_desc *native, rhi_result result,
                    const char *words) {
    rhi_device *device;
    assert_int_equal(open_device(backend, native, NULL, &device), result);
    expect_message(words);
}

static void copy_across(rhi_device *device, rhi_texture shared, rhi_texture result, uint32_t x) {
    rhi_list *list;
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, shared, RHI_STATE_COLOR_TARGET, RHI_STATE_COPY_SOURCE);
    rhi_cmd_texture_barrier(list, result, x ? RHI_STATE_COPY_DEST : RHI_STATE_UNDEFINED,
                            RHI_STATE_COPY_DEST);
    rhi_cmd_copy_texture(list, &(rhi_texture_region){result, .x = x},
                         &(rhi_texture_region){.texture = shared});
    rhi_cmd_texture_barrier(list, shared, RHI_STATE_COPY_SOURCE, RHI_STATE_COLOR_TARGET);
    OK(rhi_list_submit(list));
    OK(rhi_device_wait_idle(device));
}

static void misuse(rhi_device *device, rhi_texture_import_desc desc) {
    uint32_t texels[SIDE * SIDE];
    rhi_texture shared;
    desc.state = RHI_STATE_SHADER_WRITE;
    assert_int_equal(rhi_texture_import(device, &desc, &shared), RHI_ERROR_INVALID_ARGUMENT);
    expect_message("cannot be in SHADER_WRITE");
    desc.state = RHI_STATE_COLOR_TARGET;
    desc.can_be_copied = false;
    OK(rhi_texture_import(device, &desc, &shared));
    expect_message("the capture lacks what native code wrote to texture \"shared\"");
    rhi_texture_region whole = {.texture = shared};
    assert_int_equal(rhi_texture_read(device, &whole, desc.state, texels, sizeof texels),
                     RHI_ERROR_INVALID_ARGUMENT);
    expect_message("without `can_be_copied`");
    rhi_texture_upload_desc upload = {whole, RHI_BYTES(texels), .before = desc.state,
                                      .after = desc.state};
    assert_int_equal(rhi_texture_upload(device, &upload), RHI_ERROR_INVALID_ARGUMENT);
    expect_message("cannot write an imported texture");
    rhi_list *list;
    OK(rhi_list_begin(device, &(rhi_list_desc){"side", RHI_QUEUE_COMPUTE}, &list));
    assert_true(rhi_list_get_native(list));
    expect_message("the capture lacks the native commands of list \"side\"");
    rhi_cmd_texture_barrier(list, shared, RHI_STATE_COMMON, RHI_STATE_COMMON);
    expect_message("is imported; use it on the graphics queue");
    rhi_list_discard(list);
    rhi_texture_destroy(device, shared);
}

void share_texture(rhi_device *device, uint64_t native, void (*clear)(const float color[4])) {
    rhi_texture_import_desc desc = {
        {"shared", .width = SIDE, .height = SIDE, .usage = RHI_TEXTURE_TARGET},
        native,
        RHI_STATE_COLOR_TARGET,
        .can_be_copied = true};
    rhi_texture shared, result;
    clear((float[]){1, 0, 0, 1});
    misuse(device, desc);
    OK(rhi_texture_create(device, &(rhi_texture_desc){"result", .width = 2 * SIDE, .height = SIDE},
                          &result));
    OK(rhi_texture_import(device, &desc, &shared));
    copy_across(device, shared, result, 0);
    clear((float[]){0, 1, 0, 1});
    OK(rhi_texture_note_native_write(device, shared, RHI_STATE_COLOR_TARGET));
    copy_across(device, shared, result, SIDE);

    /* What the RHI draws stays in the native texture when the import is gone. */
    rhi_list *list;
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {{shared, .clear = {0, 0, 1, 1}}}});
    rhi_cmd_end_pass(list);
    OK(rhi_list_submit(list));
    rhi_texture_destroy(device, shared);
    OK(rhi_device_wait_idle(device));
    uint32_t texels[SIDE][2 * SIDE];
    OK(rhi_texture_import(device, &desc, &shared));
    OK(rhi_texture_read(device, &(rhi_texture_region){.texture = shared}, desc.state, texels,
                        sizeof texels));
    assert_int_equal(texels[0][0], 0xffff0000);

    OK(rhi_texture_read(device, &(rhi_texture_region){.texture = result}, RHI_STATE_COPY_DEST,
                        texels, sizeof texels));
    assert_int_equal(texels[SIDE - 1][SIDE - 1], 0xff0000ff);
    assert_int_equal(texels[0][SIDE], 0xff00ff00);
    rhi_texture_destroy(device, shared);
    rhi_texture_destroy(device, result);
    expect_message(NULL);
}

static void other_backends_refuse(void **state) {
    (void)state;
    expect_refusal("console", &(rhi_native_desc){0}, RHI_ERROR_UNSUPPORTED,
                   "takes no `native` desc");
    rhi_device *device;
    rhi_texture texture;
    OK(open_device("console", NULL, NULL, &device));
    assert_int_equal(rhi_texture_import(device, &(rhi_texture_import_desc){.native = 1}, &texture),
                     RHI_ERROR_UNSUPPORTED);
    expect_message("RHI_FEATURE_TEXTURE_IMPORT");
    rhi_device_destroy(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(other_backends_refuse)};
    return cmocka_run_group_tests_name("others", tests, NULL, NULL) | test_vulkan() | test_d3d12();
}

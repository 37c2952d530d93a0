/* Importing textures. The kit knows no native API, so they are textures of the RHI's own. */
#include "kit/canvas.h"

static void destroy_texture(kit *t, void *texture) {
    rhi_texture_destroy(t->device, *(rhi_texture *)texture);
    OK(rhi_device_wait_idle(t->device));
}

static rhi_texture *import(kit *t, rhi_texture owner, rhi_state state) {
    rhi_texture *texture = kit_allocate(t, sizeof *texture);
    rhi_texture_import_desc desc = {*rhi_texture_get_desc(t->device, owner),
                                    rhi_texture_get_native(t->device, owner), state, true};
    OK(rhi_device_wait_idle(t->device));
    OK(rhi_texture_import(t->device, &desc, texture));
    kit_defer(t, destroy_texture, texture);
    CHECK_EQUAL(rhi_texture_get_native(t->device, *texture), desc.native);
    return texture;
}

static void keeps_texels(kit *t) {
    mirror own = kit_mirror(t, (rhi_texture_desc){.type = RHI_TEXTURE_2D_ARRAY,
                                                  .format = RHI_FORMAT_BGRA8_UNORM,
                                                  .width = 12,
                                                  .height = 7,
                                                  .layer_count = 2,
                                                  .mip_count = 2});
    mirror imported = own;
    imported.texture = *import(t, own.texture, RHI_STATE_SHADER_READ);
    kit_check_mirror(t, &imported, RHI_STATE_SHADER_READ);
    image expected = kit_decode(t, &own.texels, 1, 1),
          actual = kit_fetch(t, imported.texture, 1, 1);
    kit_check_image(t, &actual, &expected, kit_within(1e-3));
}

/* The owner goes on using it after the import has been destroyed. */
static void draws_into_it(kit *t) {
    canvas c = canvas_begin(t, (canvas_desc){.depth_format = RHI_FORMAT_D32_FLOAT,
                                             .clear = kit_random_color(t),
                                             .clear_depth = 0.5f});
    canvas_finish(&c);
    rhi_texture own = c.color, *color = import(t, own, RHI_STATE_COLOR_TARGET);
    c.color = *color;
    c.depth = *import(t, c.depth, RHI_STATE_DEPTH_WRITE);
    c.list = kit_list(t, RHI_QUEUE_GRAPHICS);
    rhi_cmd_texture_barrier(c.list, c.depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_WRITE);
    canvas_resume(&c, false);
    canvas_use(&c, "flat", &(rhi_graphics_pipeline_desc){.depth.compare = RHI_COMPARE_LESS});
    canvas_paint(&c, (rhi_rect){3, 2, 11, 9}, kit_random_color(t), 0.25);
    canvas_rect(&c, c.whole, kit_random_color(t), 0.75);
    canvas_check(&c);
    destroy_texture(t, color);
    color->id = 0;
    OK(rhi_texture_note_native_write(t->device, own, RHI_STATE_COLOR_TARGET));
    kit_check_texture(t, (rhi_texture_region){.texture = own}, RHI_STATE_COLOR_TARGET, &c.expected);
}

/* A backend may take no such desc, but must say so. */
static void empty_desc(kit *t) {
    rhi_device_desc desc = kit_device_desc(t);
    desc.native = &(rhi_native_desc){0};
    desc.capture_path = NULL;
    rhi_device *device;
    kit_begin_messages(t);
    rhi_result result = rhi_device_create(&desc, &device);
    kit_end_messages_if(t, result < 0);
    if (result == RHI_ERROR_UNSUPPORTED)
        return;
    OK(result);
    rhi_device_info info = *rhi_device_get_info(device);
    rhi_device_destroy(device);
    CHECK_EQUAL(info.features, t->info->features);
    CHECK(strcmp(info.adapter.name, t->info->adapter.name) == 0);
}

static const kit_case cases[] = {
    {"an-empty-desc-changes-nothing", empty_desc, 0, 0},
    {"imported-textures-keep-their-texels", keeps_texels, 0, RHI_FEATURE_TEXTURE_IMPORT},
    {"imported-targets-outlive-the-import", draws_into_it, 0, RHI_FEATURE_TEXTURE_IMPORT},
};

KIT_STAGE(native, "sharing with code that uses the native API", cases);

#include "kit/kit.h"

static void starts(kit *t) {
    CHECK(t->info->backend && t->info->backend[0]);
    CHECK(t->info->adapter.name[0]);
    CHECK(memchr(t->info->adapter.name, 0, sizeof t->info->adapter.name) != NULL);
    CHECK(memchr(t->info->adapter.driver, 0, sizeof t->info->adapter.driver) != NULL);
    OK(rhi_device_wait_idle(t->device));
}

static void adapter_is_listed(kit *t) {
    rhi_adapter_info adapters[32];
    uint32_t count = COUNT_OF(adapters);
    rhi_device_desc desc = kit_device_desc(t);
    OK(rhi_enumerate_adapters(&desc, adapters, &count));
    CHECK_RANGE(count, desc.adapter + 1, COUNT_OF(adapters));
    CHECK(strcmp(adapters[desc.adapter].name, t->info->adapter.name) == 0);
    CHECK_EQUAL(adapters[desc.adapter].vendor_id, t->info->adapter.vendor_id);
    CHECK_EQUAL(adapters[desc.adapter].type, t->info->adapter.type);
}

static void limits(kit *t) {
    const rhi_limits *limits = &t->info->limits;
    CHECK_RANGE(limits->max_texture_extent, RHI_MAX_TEXTURE_EXTENT, INFINITY);
    CHECK_RANGE(limits->max_texture_extent_3d, RHI_MAX_TEXTURE_EXTENT_3D, INFINITY);
    CHECK_RANGE(limits->max_texture_layers, RHI_MAX_TEXTURE_LAYERS, INFINITY);
    CHECK_RANGE(limits->max_storage_range, RHI_MAX_STORAGE_RANGE, INFINITY);
    CHECK_RANGE(limits->max_heap_size, RHI_MAX_STORAGE_RANGE, INFINITY);
    CHECK_RANGE(limits->max_anisotropy, 1, INFINITY);
    if (t->info->features & RHI_FEATURE_TIMESTAMPS)
        CHECK_RANGE(t->info->timestamp_period_ns, 1e-3, 1e6);
}

static void format_support(kit *t) {
    for (rhi_format format = RHI_FORMAT_NONE + 1; format < RHI_FORMAT_COUNT; format++) {
        const rhi_format_info *info = rhi_format_describe(format);
        rhi_format_support support = rhi_device_get_format_support(t->device, format);
        kit_step(t, "%s, with caps 0x%x", info->name, support.caps);
        if (support.caps & RHI_FORMAT_CAP_FILTER)
            CHECK(support.caps & RHI_FORMAT_CAP_SAMPLED);
        if (support.caps & RHI_FORMAT_CAP_BLEND)
            CHECK(support.caps & RHI_FORMAT_CAP_TARGET);
        if (support.caps & RHI_FORMAT_CAP_TARGET)
            CHECK(support.sample_counts & 1);
        if (info->numeric == RHI_NUMERIC_UINT || info->numeric == RHI_NUMERIC_SINT)
            CHECK(!(support.caps & RHI_FORMAT_CAP_BLEND));
        if (info->block_edge > 1)
            CHECK(!(support.caps & (RHI_FORMAT_CAP_TARGET | RHI_FORMAT_CAP_VERTEX)));
    }
    CHECK_EQUAL(rhi_device_get_format_support(t->device, RHI_FORMAT_COUNT).caps, 0);
}

/* The later stages are drawn with these. */
static void common_formats(kit *t) {
    enum {
        DRAWN = RHI_FORMAT_CAP_SAMPLED | RHI_FORMAT_CAP_TARGET,
        WHOLE = DRAWN | RHI_FORMAT_CAP_FILTER | RHI_FORMAT_CAP_BLEND,
        DATA = DRAWN | RHI_FORMAT_CAP_STORAGE | RHI_FORMAT_CAP_VERTEX
    };
    static const rhi_format_caps wanted[RHI_FORMAT_COUNT] = {
        [RHI_FORMAT_RGBA8_UNORM] = WHOLE | DATA,
        [RHI_FORMAT_RGBA8_SRGB] = WHOLE,
        [RHI_FORMAT_RGBA16_FLOAT] = WHOLE | RHI_FORMAT_CAP_STORAGE,
        [RHI_FORMAT_R32_UINT] = DATA,
        [RHI_FORMAT_R32_FLOAT] = DATA,
        [RHI_FORMAT_RGBA32_UINT] = DRAWN,
        [RHI_FORMAT_RGBA32_SINT] = DRAWN,
        [RHI_FORMAT_RGBA32_FLOAT] = DATA,
        [RHI_FORMAT_D32_FLOAT] = DRAWN};
    for (rhi_format format = RHI_FORMAT_NONE + 1; format < RHI_FORMAT_COUNT; format++) {
        kit_step(t, "%s", rhi_format_describe(format)->name);
        CHECK_EQUAL(rhi_device_get_format_support(t->device, format).caps & wanted[format],
                    wanted[format]);
    }
}

static void second_device(kit *t) {
    rhi_device_desc desc = kit_device_desc(t);
    rhi_device *other;
    OK(rhi_device_create(&desc, &other));
    rhi_buffer buffer;
    OK(rhi_buffer_create(other, &(rhi_buffer_desc){.size = 256}, &buffer));
    rhi_buffer_destroy(other, buffer);
    rhi_device_destroy(other);
    kit_run(t, kit_list(t, RHI_QUEUE_GRAPHICS));
}

static void unknown_extension(kit *t) {
    CHECK(rhi_device_get_extension(t->device, "no such extension") == NULL);
}

static void native_handles(kit *t) {
    rhi_native_device first = rhi_device_get_native(t->device);
    rhi_native_device again = rhi_device_get_native(t->device);
    kit_check_bytes(t, &again, &first, sizeof first);
    uint64_t textures[2];
    for (int i = 0; i < 2; i++)
        textures[i] = rhi_texture_get_native(
            t->device, kit_texture(t, (rhi_texture_desc){.width = 4, .height = 4}));
    CHECK(textures[0] == 0 || textures[0] != textures[1]);
    rhi_buffer buffer = kit_buffer(t, (rhi_buffer_desc){.size = 256});
    uint64_t native_buffer = rhi_buffer_get_native(t->device, buffer);
    CHECK_EQUAL(rhi_buffer_get_native(t->device, buffer), native_buffer);
    rhi_list *list = kit_list(t, RHI_QUEUE_GRAPHICS);
    uint64_t native_list = rhi_list_get_native(list);
    CHECK_EQUAL(rhi_list_get_native(list), native_list);
    rhi_list_discard(list);
}

static const kit_case cases[] = {
    {.name = "starts", starts},
    {.name = "adapter-is-listed", adapter_is_listed},
    {.name = "limits-reach-the-portable-ones", limits},
    {.name = "format-support-is-consistent", format_support},
    {.name = "has-the-common-formats", common_formats},
    {.name = "unknown-extension-is-null", unknown_extension},
    {.name = "native-handles-are-stable", native_handles},
    {.name = "second-device-comes-and-goes", second_device},
};

KIT_STAGE(device, "the device starts and describes itself", cases);

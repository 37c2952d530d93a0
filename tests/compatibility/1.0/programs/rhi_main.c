/* A program on the RHI. Usage: rhi FILES draw BACKEND | record CAPTURE | compare SCRATCH_CAPTURE */
#include <rhi/backend.h>

#include "rhi_program.h"

static void receive(void *user, const rhi_message *message) {
    fprintf(message->severity == RHI_SEVERITY_INFO ? user : stderr, "%s: %s\n", message->id_name,
            message->text);
    CHECK(message->id == RHI_MESSAGE_BACKEND);
}

static void *allocate(void *user, size_t size) {
    return malloc(size);
}

static void release(void *user, void *memory) {
    free(memory);
}

rhi_shader load_shader(rhi_device *device, const char *name) {
    rhi_shader shader;
    rhi_bytes package = read_file(path_of(name));
    OK(rhi_shader_create(device, &(rhi_shader_desc){.label = name, .package = package}, &shader));
    free((void *)package.data);
    return shader;
}

static void use_formats(void) {
    const rhi_format_info *info = rhi_format_describe(RHI_FORMAT_BC1_SRGB);
    CHECK(info->block_bytes == 8 && info->block_edge == 4 && info->numeric == RHI_NUMERIC_SRGB);
    CHECK(rhi_format_without_srgb(RHI_FORMAT_BC1_SRGB) == RHI_FORMAT_BC1_UNORM);
    CHECK(rhi_format_has_depth(RHI_FORMAT_D16_UNORM) &&
          !rhi_format_has_stencil(RHI_FORMAT_D16_UNORM));
    CHECK(rhi_format_row_bytes(RHI_FORMAT_BC7_UNORM, 5) == 32);
    CHECK(rhi_format_row_count(RHI_FORMAT_BC7_UNORM, 9) == 3 && rhi_mip_extent(9, 2) == 2);
    CHECK(rhi_copy_pitch(RHI_FORMAT_RGBA8_UNORM, 65) == 512 && *rhi_result_text(RHI_TIMEOUT));
}

#define DECLARES(group, binding, ...)                                                       \
    CHECK(memcmp(&info->layout->groups[group][binding], &(rhi_binding_layout){__VA_ARGS__}, \
                 sizeof(rhi_binding_layout)) == 0)
#define SAMPLED(shape, number)                                                \
    .type = RHI_BINDING_SAMPLED_TEXTURE, .texture_type = RHI_TEXTURE_##shape, \
    .scalar = RHI_SCALAR_##number

static void reflect(rhi_device *device) {
    rhi_shader shader = load_shader(device, "kinds.lsp");
    const rhi_shader_info *info = rhi_shader_get_info(device, shader);
    DECLARES(0, 1, .type = RHI_BINDING_UNIFORM_BUFFER, .min_size = 64);
    DECLARES(0, 31, .type = RHI_BINDING_READONLY_BUFFER, .min_size = 16);
    DECLARES(1, 0, SAMPLED(2D_ARRAY, FLOAT), .flags = RHI_BINDING_FLAG_SHADOW);
    DECLARES(1, 1, SAMPLED(3D, SINT));
    DECLARES(1, 2, SAMPLED(CUBE, FLOAT));
    DECLARES(1, 3, SAMPLED(CUBE_ARRAY, FLOAT));
    DECLARES(1, 4, SAMPLED(2D, UINT), .flags = RHI_BINDING_FLAG_MULTISAMPLED);
    DECLARES(2, 0, .type = RHI_BINDING_WRITABLE_BUFFER, .flags = RHI_BINDING_FLAG_DYNAMIC,
             .min_size = 8);
    DECLARES(3, 7, .type = RHI_BINDING_STORAGE_TEXTURE, .scalar = RHI_SCALAR_UINT,
             .storage_format = RHI_FORMAT_R32_UINT);
    CHECK(info->layout->push_constant_size == 48);
    CHECK(info->has_stage[RHI_STAGE_FRAGMENT] && !info->has_stage[RHI_STAGE_COMPUTE]);
    CHECK(info->vertex_inputs[3] == RHI_SCALAR_SINT && info->vertex_inputs[15] == RHI_SCALAR_UINT);
    CHECK(info->color_outputs[0] == RHI_SCALAR_FLOAT && info->color_outputs[1] == RHI_SCALAR_UINT);
    CHECK(info->reads_vertex_index && info->reads_instance_index);
    rhi_shader_destroy(device, shader);
}

static void ask_about(const rhi_device_desc *desc, rhi_device *device) {
    rhi_adapter_info adapter;
    uint32_t count = 1;
    rhi_backend table;
    const rhi_device_info *info = rhi_device_get_info(device);
    OK(rhi_enumerate_adapters(desc, &adapter, &count));
    CHECK(count == 1 && strcmp(adapter.name, info->adapter.name) == 0 && rhi_builtin_backend(0));
    OK(rhi_backend_get_table(desc, &table, sizeof table));
    CHECK(strcmp(table.name, info->backend) == 0 && table.cmd_draw);
    CHECK(info->limits.max_texture_extent >= RHI_MAX_TEXTURE_EXTENT);
    CHECK(rhi_device_get_format_support(device, RHI_FORMAT_RGBA8_UNORM).sample_counts & 4);
    CHECK(rhi_device_get_memory_stats(device).host_bytes > 0);
    const char *extension = rhi_device_get_extension(device, "ledger");
    printf("info: device %s %u %u %g %llu %llu %s\n", adapter.driver, adapter.vendor_id,
           info->limits.max_anisotropy, info->timestamp_period_ns,
           (unsigned long long)info->limits.max_heap_size,
           (unsigned long long)rhi_device_get_native(device).device, extension ? extension : "");
    size_t size = 0;
    if (info->features & RHI_FEATURE_PIPELINE_CACHE)
        CHECK(rhi_pipeline_cache_save(device, NULL, &size) == RHI_OK && size > 0);
}

/* A backend that executes nothing needs no window. */
static void present(rhi_device *device) {
    rhi_swapchain swapchain;
    rhi_frame frame;
    rhi_list *list;
    rhi_swapchain_desc desc = {.label = "window",
                               .window = {.system = RHI_WINDOW_OTHER, .x11_window = 7},
                               .width = 4,
                               .height = 4,
                               .srgb = true,
                               .image_count = 2,
                               .frames_in_flight = 1};
    OK(rhi_swapchain_create(device, &desc, &swapchain));
    rhi_swapchain_resize(device, swapchain, 6, 5);
    rhi_swapchain_set_present_mode(device, swapchain, RHI_PRESENT_MAILBOX);
    OK(rhi_swapchain_acquire(device, swapchain, &frame));
    CHECK(frame.width == 6 && frame.height == 5 && frame.slot == 0);
    CHECK(rhi_swapchain_get_info(device, swapchain).format == RHI_FORMAT_BGRA8_SRGB);
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = frame.texture});
    rhi_cmd_end_pass(list);
    rhi_cmd_texture_barrier(list, frame.texture, RHI_STATE_COLOR_TARGET, RHI_STATE_PRESENT);
    OK(rhi_list_submit(list));
    OK(rhi_swapchain_present(device, swapchain));
    rhi_swapchain_destroy(device, swapchain);
}

static void run(const char *backend, const char *capture_path, bool validate) {
    rhi_device *device;
    rhi_device_desc desc = {.label = "released",
                            .backend = backend,
                            .validate = validate,
                            .capture_path = capture_path,
                            .upload_ring_size = 2 << 20,
                            .messages = {.receive = receive, .user = stdout},
                            .allocator = {.allocate = allocate, .free = release}};
    OK(rhi_device_create(&desc, &device));
    if (!capture_path) {
        ask_about(&desc, device);
        reflect(device);
    }
    if (rhi_device_get_info(device)->adapter.type == RHI_ADAPTER_NULL)
        present(device);
    /* Which calls a batch becomes is the RHI's own affair, so the capture has a plain draw. */
    draw_frame(device, !capture_path);
    OK(rhi_device_wait_idle(device));
    rhi_device_destroy(device);
}

int main(int argc, char **argv) {
    CHECK(argc == 4 && RHI_VERSION >= 10000);
    files = argv[1];
    use_formats();
    bool draws = strcmp(argv[2], "draw") == 0;
    run(draws ? argv[3] : "null", draws ? NULL : argv[3], true);
    if (draws)
        run(argv[3], NULL, false);
    if (strcmp(argv[2], "compare") == 0)
        compare_captures(path_of("frame.capture"), argv[3]);
    return 0;
}

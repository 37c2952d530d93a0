/* A stranger's program: draws a triangle on the backend named, and prints it as text. */
#include <rhi/rhi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE = 4
};

static void check(rhi_result result) {
    if (result < 0)
        exit(1);
}

int main(int argc, char **argv) {
    static char package[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        return 2;
    rhi_bytes code = {package, fread(package, 1, sizeof package, file)};
    fclose(file);

    rhi_device *device;
    rhi_shader shader;
    rhi_pipeline pipeline;
    rhi_texture target;
    rhi_list *list;
    check(rhi_device_create(&(rhi_device_desc){.backend = argv[1], .validate = true}, &device));
    check(rhi_shader_create(device, &(rhi_shader_desc){.package = code}, &shader));
    check(rhi_graphics_pipeline_create(
        device,
        &(rhi_graphics_pipeline_desc){.shader = shader, .colors[0].format = RHI_FORMAT_RGBA8_UNORM},
        &pipeline));
    check(rhi_texture_create(
        device, &(rhi_texture_desc){.width = SIZE, .height = SIZE, .usage = RHI_TEXTURE_TARGET},
        &target));

    check(rhi_list_begin(device, NULL, &list));
    rhi_cmd_texture_barrier(list, target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors[0].texture = target});
    rhi_cmd_set_pipeline(list, pipeline);
    rhi_cmd_draw(list, 3, 1, 0, 0);
    rhi_cmd_end_pass(list);
    check(rhi_list_submit(list));

    uint8_t pixels[SIZE * SIZE][4];
    check(rhi_texture_read(device, &(rhi_texture_region){.texture = target}, RHI_STATE_COLOR_TARGET,
                           pixels, sizeof pixels));
    for (int i = 0; i < SIZE * SIZE; i++)
        printf("%c%s", pixels[i][0] == 255 ? '#' : '.', i % SIZE == SIZE - 1 ? "\n" : "");

    rhi_texture_destroy(device, target);
    rhi_pipeline_destroy(device, pipeline);
    rhi_shader_destroy(device, shader);
    rhi_device_destroy(device);
    return 0;
}

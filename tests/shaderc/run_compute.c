/* Runs one workgroup of a package over a buffer that starts as the words on stdin, and writes the
 * buffer to stdout. Usage: run_compute BACKEND PACKAGE */
#include <rhi/rhi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(rhi_result result) {
    if (result < 0)
        exit(1);
}

int main(int argc, char **argv) {
    static char package[1 << 22], words[1 << 14];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        return 2;
    rhi_bytes code = {package, fread(package, 1, sizeof package, file)};
    rhi_bytes data = {words, fread(words, 1, sizeof words, stdin)};
    fclose(file);

    rhi_device *device;
    rhi_shader shader;
    rhi_pipeline pipeline;
    rhi_buffer buffer;
    rhi_bind_group group;
    rhi_list *list;
    check(rhi_device_create(&(rhi_device_desc){.backend = argv[1]}, &device));
    check(rhi_shader_create(device, &(rhi_shader_desc){.package = code}, &shader));
    check(rhi_compute_pipeline_create(device, &(rhi_compute_pipeline_desc){.shader = shader},
                                      &pipeline));
    check(rhi_buffer_create(device, &(rhi_buffer_desc){.usage = RHI_BUFFER_STORAGE, .data = data},
                            &buffer));
    check(rhi_bind_group_create(
        device, &(rhi_bind_group_desc){.shader = shader, .bindings = {{.buffer = buffer}}},
        &group));
    check(rhi_list_begin(device, NULL, &list));
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, pipeline);
    rhi_cmd_set_bind_group(list, group, NULL, 0);
    rhi_cmd_dispatch(list, 1, 1, 1);
    rhi_cmd_buffer_barrier(list, buffer, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
    check(rhi_list_submit(list));
    check(rhi_buffer_read(device, buffer, 0, words, data.size));
    rhi_device_destroy(device);
    return fwrite(words, 1, data.size, stdout) != data.size;
}

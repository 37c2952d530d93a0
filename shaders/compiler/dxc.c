#include "dxc.h"

#include "process.h"

#include <stdlib.h>
#include <string.h>

#include <os/process.h>
#include <os/program.h>

static const char *dxc_in(const char *folder, const char *below) {
    const char *path =
        folder && *folder ? format_text("%s%s/dxc" RHI_PROGRAM_SUFFIX, folder, below) : NULL;
    return path && rhi_is_program(path) ? path : NULL;
}

static const char *search_path(const char *name) {
    const char *folders = getenv("PATH");
    folders = replace_all(folders ? folders : "", RHI_PATH_LIST_SEPARATOR, "\n");
    for (const char *folder; (folder = next_line(&folders)) != NULL;) {
        const char *path = format_text("%s/%s" RHI_PROGRAM_SUFFIX, folder, name);
        if (*folder && rhi_is_program(path))
            return path;
    }
    return NULL;
}

const char *find_dxc(const options *given) {
    const char *named = given->dxc ? given->dxc : getenv("LANTERN_DXC");
    if (named && *named) {
        const char *path = strpbrk(named, "/\\") ? named : search_path(named);
        if (!path || !rhi_is_program(path))
            fail("%s names \"%s\", which is not a program", given->dxc ? "--dxc" : "LANTERN_DXC",
                 named);
        return path;
    }
    char folder[RHI_PATH_CAPACITY];
    const char *own_folder = rhi_program_folder(folder) ? folder : NULL;
    const char *const candidates[] = {
        search_path("dxc"),
        dxc_in(getenv("VULKAN_SDK"), "/bin"),
        dxc_in(getenv("WindowsSdkVerBinPath"), "/x64"),
        dxc_in(own_folder, "/dxc"),
        dxc_in(own_folder, "/../libexec/lantern/dxc"),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i])
            return candidates[i];
    return NULL;
}

rhi_bytes run_dxc(const char *dxc, string_list arguments, const char *output_option,
                  const char *input, const char **log) {
    const char *output = scratch_path("dxc.out");
    string_list command = {0};
    list_add(&command, dxc);
    for (size_t i = 0; i < arguments.count; i++)
        list_add(&command, arguments.items[i]);
    list_add(&command, output_option);
    list_add(&command, output);
    list_add(&command, input);
    return run_program(command.items, log) ? read_file(output) : (rhi_bytes){0};
}

const char *dxc_profile(rhi_stage stage, unsigned shader_model) {
    static const char *const prefixes[RHI_STAGE_COUNT] = {"vs", "ps", "cs", "as", "ms"};
    return format_text("%s_%u_%u", prefixes[stage], shader_model / 10, shader_model % 10);
}

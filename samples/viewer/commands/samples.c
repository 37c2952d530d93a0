/* `lantern samples`: the list, and pictures without a window. */
#include "samples.h"

#include <os/text.h>

#include "commands.h"
#include "terminal.h"

gallery_shot shot_as_asked(const options *given) {
    gallery_shot shot = {.time = given->time, .settings = given->settings};
    if (!given->has_pipeline)
        shot.settings.pipeline = LN_PIPELINE_FORWARD;
    return shot;
}

status take_sample_picture(gpu *opened, gallery **shown, const char *name, const options *given,
                           picture *taken) {
    gallery_shot shot = shot_as_asked(given);
    TRY(sample_find(name, &shot.sample));
    if (!*shown)
        TRY(gallery_create(opened->device, RHI_FORMAT_RGBA8_UNORM, shown));
    return gallery_take_picture(*shown, &shot, given->width, given->height, taken);
}

static status list_samples(const options *given) {
    cJSON *json = given->json ? cJSON_CreateObject() : NULL;
    cJSON *list = cJSON_AddArrayToObject(json, "samples");
    for (size_t i = 0; i < sample_count(); i++) {
        const sample *listed = sample_at(i);
        if (given->json) {
            cJSON *row = add_object_to_array(list);
            cJSON_AddStringToObject(row, "name", listed->name);
            cJSON_AddStringToObject(row, "summary", listed->summary);
        } else {
            rhi_print(stdout, "%-10s %s\n", listed->name, listed->summary);
        }
    }
    return given->json ? print_json(json, stdout) : STATUS_OK;
}

static status render_sample(gpu *opened, const options *given) {
    gallery *shown = NULL;
    picture taken = {0};
    status result = take_sample_picture(opened, &shown, given->operands[0], given, &taken);
    if (result == STATUS_OK && given->output)
        result = picture_save(&taken, given->output);
    if (result == STATUS_OK && given->terminal)
        terminal_print(&taken, stdout);
    picture_destroy(&taken);
    gallery_destroy(shown);
    return result;
}

#ifndef HAS_WINDOW
status browse_samples(gpu *opened, size_t first, const options *given) {
    (void)opened, (void)first, (void)given;
    return fail(STATUS_UNAVAILABLE, "this build has no window, which needs GLFW; use "
                                    "`lantern samples NAME -o FILE.png`");
}
#endif

status command_samples(const options *given) {
    const char *name = given->operands[0];
    bool is_headless = given->output || given->terminal;
    if (given->lists_samples && (name || is_headless))
        return fail(STATUS_BAD_INPUT, "samples takes a NAME or --list, not both");
    if (given->lists_samples || (given->json && !name && !is_headless))
        return list_samples(given);
    if (given->json)
        return fail(STATUS_BAD_INPUT, "--json goes with --list");
    if (is_headless && !name)
        return fail(STATUS_BAD_INPUT, "name the sample to draw; see lantern samples --list");
    size_t index = 0;
    if (name)
        TRY(sample_find(name, &index));
    gpu opened;
    TRY(gpu_open(&opened, given, given->backend));
    return gpu_close(&opened, is_headless ? render_sample(&opened, given)
                                          : browse_samples(&opened, index, given));
}

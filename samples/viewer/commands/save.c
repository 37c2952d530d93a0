#include <lantern/save.h>
#include <string.h>

#include "commands.h"
#include "session/stage.h"

status command_save(const options *given) {
    if (!given->output)
        return fail(STATUS_BAD_INPUT, "save needs -o FILE.lscene");
    stage loaded;
    TRY(stage_load(&loaded, given));
    stage_print_problems(&loaded);
    ln_save_desc desc = {.path = given->output,
                         .report = loaded.report,
                         .reference_images = given->reference_images,
                         .overwrite = given->force};
    ln_error error;
    bool saved = ln_save(loaded.scene, &desc, &error);
    stage_destroy(&loaded);
    if (!saved && !given->force && strstr(error.message, ": exists already"))
        return fail(STATUS_BAD_INPUT, "%s; --force replaces it", error.message);
    return saved ? STATUS_OK : fail_with(&error);
}

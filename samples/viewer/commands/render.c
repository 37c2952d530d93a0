#include "commands.h"
#include "session/gpu.h"
#include "terminal.h"

static status render(gpu *opened, stage *shown, const options *given, void *user) {
    (void)user;
    picture taken;
    TRY(gpu_take_picture(opened, shown, given, &taken));
    status result = given->output ? picture_save(&taken, given->output) : STATUS_OK;
    if (given->terminal)
        terminal_print(&taken, stdout);
    picture_destroy(&taken);
    return result;
}

status command_render(const options *given) {
    if (!given->output && !given->terminal)
        return fail(STATUS_BAD_INPUT, "render needs -o FILE.png or --terminal");
    return run_on_gpu(given, render, NULL);
}

#include <inttypes.h>
#include <string.h>

#include <os/options.h>
#include <os/program.h>

#include "bisect.h"

typedef struct request {
    const char *path, *backend, *output, *pair;
    uint32_t path_count, adapter, memory_limit;
} request;

static bool take_path(void *target, const char *path) {
    request *asked = target;
    asked->path = path;
    asked->path_count++;
    return true;
}

#define AT(member) offsetof(request, member)

/* clang-format off */
static const rhi_option option_table[] = {
    {"backend", "NAME|PATH", rhi_read_text, AT(backend), .help = "default: $LANTERN_BACKEND, or the best available"},
    {"adapter", "N", rhi_read_whole, AT(adapter), .help = "as `lantern backends` numbers them", .most = UINT32_MAX},
    {"output", "FILE.png", rhi_read_text, AT(output), .letter = 'o', .help = "save the last picture that was presented or read back"},
    {"memory-limit", "MIB", rhi_read_whole, AT(memory_limit), .help = "refuse a capture whose objects ever take more; default 4096", .most = UINT32_MAX},
    {"bisect", "A,B", rhi_read_text, AT(pair), .help = "name the first pass and draw, or dispatch, at which two backends part, and\n"
                                                       "save what each has there as FILE-a.png and FILE-b.png; default bisect.png"},
};
/* clang-format on */

static const rhi_command_line command_line = {
    .program = "lantern-replay",
    .usage = "usage: lantern-replay FILE [--backend NAME|PATH] [--adapter N] [-o FILE.png]\n"
             "       lantern-replay FILE --bisect A,B [-o FILE.png]\n\n"
             "Plays a capture that `lantern --capture` or rhi_device_desc.capture_path wrote.\n"
             "If its program died, it plays up to the last whole submission. FILE may be a pipe.\n",
    .epilogue = "Exit status: 0 success, 1 the backends part or the calls break a rule,\n"
                "2 bad usage or input, 3 backend unavailable or device lost.\n",
    .options = option_table,
    .option_count = COUNT_OF(option_table),
    .take_operand = take_path,
    .allows_abbreviations = true,
};

static status check(const request *asked, capture_file *file) {
    TRY(capture_check(file, (uint64_t)asked->memory_limit << 20));
    if (file->is_cut_off && !file->submission_count)
        return fail(STATUS_BAD_INPUT, "%s: it is cut off before the end of its first submission",
                    file->path);
    if (file->is_cut_off)
        fail(STATUS_OK,
             "%s: it is cut off, as when its program dies; playing up to its last whole "
             "submission, number %" PRIu64,
             file->path, file->submission_count);
    char draft[PATH_CAPACITY];
    if (rhi_output_find_draft(file->path, draft))
        fail(STATUS_OK, "%s: a later run did not finish, and its capture is %s", file->path, draft);
    return STATUS_OK;
}

static status play(player *played, const request *asked, capture_file *file) {
    TRY(declare_output(asked->output));
    TRY(declare_backend(asked->backend));
    TRY(check(asked, file));
    TRY(player_open(played, file, asked->backend, asked->adapter));
    TRY(player_play_all(played));
    if (asked->output) {
        if (!played->picture.bytes)
            return fail(STATUS_BAD_INPUT, "%s: it neither presents nor reads a picture",
                        file->path);
        picture shown;
        TRY(surface_to_picture(&played->picture, &shown));
        status result = picture_save(&shown, asked->output);
        picture_destroy(&shown);
        TRY(result);
    }
    return played->complaints ? STATUS_FAILED : STATUS_OK;
}

static status bisect_pair(const request *asked, capture_file *file) {
    const char *comma = strchr(asked->pair, ',');
    if (!comma || comma == asked->pair || !comma[1] || strchr(comma + 1, ',') || asked->backend)
        return fail(STATUS_BAD_INPUT,
                    "--bisect takes two backends, as in vulkan,console, and no --backend");
    char first[PATH_CAPACITY], stem[PATH_CAPACITY];
    TRY(format_path(first, "%.*s", (int)(comma - asked->pair), asked->pair));
    TRY(format_path(stem, "%s", asked->output ? asked->output : "bisect"));
    char *dot = strrchr(stem, '.');
    if (dot && strcmp(dot, ".png") == 0)
        *dot = '\0';
    for (const char *side = "ab"; *side; side++) {
        char path[PATH_CAPACITY];
        TRY(format_path(path, "%s-%c.png", stem, *side));
        TRY(declare_output(path));
    }
    TRY(declare_backend(first));
    TRY(declare_backend(comma + 1));
    TRY(check(asked, file));
    return bisect(&(bisect_desc){file, {first, comma + 1}, asked->adapter, stem});
}

static status replay(const request *asked) {
    capture_file file;
    player played = {0};
    TRY(declare_input(asked->path));
    status result = capture_file_open(&file, asked->path);
    if (result == STATUS_OK)
        result = asked->pair ? bisect_pair(asked, &file) : play(&played, asked, &file);
    player_close(&played);
    capture_file_close(&file);
    return result;
}

int main(int argc, char **argv) {
    request asked = {.memory_limit = 4096};
    rhi_option_parser parser = {.line = &command_line, .target = &asked};
    if (!rhi_options_parse(&parser, argc, rhi_program_arguments(argc, argv)))
        return fail(STATUS_BAD_INPUT, "%s", parser.problem);
    if (rhi_options_answer(&parser))
        return STATUS_OK;
    if (asked.path_count != 1)
        return fail(STATUS_BAD_INPUT, "name one capture; see lantern-replay --help");
    return (int)replay(&asked);
}

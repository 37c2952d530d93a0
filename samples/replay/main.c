#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bisect.h"

static const char usage[] =
    "usage: lantern-replay FILE [--backend NAME|PATH] [--adapter N] [-o FILE.png]\n"
    "       lantern-replay FILE --bisect A,B [-o FILE.png]\n\n"
    "Plays a capture that `lantern --capture` or rhi_device_desc.capture_path wrote.\n"
    "If its program died, it plays up to the last whole submission. FILE may be a pipe.\n"
    "  -o FILE.png   save the last picture that was presented or read back\n"
    "  --memory-limit MIB  refuse a capture whose objects ever take more; default 4096\n"
    "  --bisect A,B  name the first pass and draw, or dispatch, at which two backends part, and\n"
    "                save what each has there as FILE-a.png and FILE-b.png; default bisect.png\n"
    "  --help, --version\n\n"
    "Exit status: 0 success, 1 the backends part or the calls break a rule, 2 bad usage or input,\n"
    "3 backend unavailable or device lost.\n";

typedef struct request {
    const char *path, *backend, *output;
    char *pair;
    uint32_t adapter, memory_limit;
    bool wants_help, wants_version;
} request;

static status parse_number(const char *option, uint32_t *number) {
    char *end = NULL;
    *number = (uint32_t)strtoul(optarg, &end, 10);
    if (end == optarg || *end)
        return fail(STATUS_BAD_INPUT, "%s takes a number, not \"%s\"", option, optarg);
    return STATUS_OK;
}

static status parse(request *asked, int count, char **arguments) {
    static const struct option known[] = {
        {"backend", required_argument, NULL, 'b'},
        {"adapter", required_argument, NULL, 'a'},
        {"output", required_argument, NULL, 'o'},
        {"bisect", required_argument, NULL, 's'},
        {"memory-limit", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    opterr = 0; /* it would print the argument as it is */
    for (int code; (code = getopt_long(count, arguments, "o:h", known, NULL)) != -1;) {
        switch (code) {
        case 'b': asked->backend = optarg; break;
        case 'o': asked->output = optarg; break;
        case 's': asked->pair = optarg; break;
        case 'h': asked->wants_help = true; return STATUS_OK;
        case 'v': asked->wants_version = true; return STATUS_OK;
        case 'a': TRY(parse_number("--adapter", &asked->adapter)); break;
        case 'm': TRY(parse_number("--memory-limit", &asked->memory_limit)); break;
        default:
            return fail(STATUS_BAD_INPUT,
                        "%s is unknown, or lacks its value; see lantern-replay --help",
                        arguments[optind - 1]);
        }
    }
    if (count - optind != 1)
        return fail(STATUS_BAD_INPUT, "name one capture; see lantern-replay --help");
    asked->path = arguments[optind];
    return STATUS_OK;
}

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
    char *comma = strchr(asked->pair, ',');
    if (!comma || comma == asked->pair || !comma[1] || strchr(comma + 1, ',') || asked->backend)
        return fail(STATUS_BAD_INPUT,
                    "--bisect takes two backends, as in vulkan,console, and no --backend");
    *comma = '\0';
    char stem[PATH_CAPACITY];
    TRY(format_path(stem, "%s", asked->output ? asked->output : "bisect"));
    char *dot = strrchr(stem, '.');
    if (dot && strcmp(dot, ".png") == 0)
        *dot = '\0';
    for (const char *side = "ab"; *side; side++) {
        char path[PATH_CAPACITY];
        TRY(format_path(path, "%s-%c.png", stem, *side));
        TRY(declare_output(path));
    }
    TRY(declare_backend(asked->pair));
    TRY(declare_backend(comma + 1));
    TRY(check(asked, file));
    return bisect(&(bisect_desc){file, {asked->pair, comma + 1}, asked->adapter, stem});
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
    status result = parse(&asked, argc, utf8_arguments(argc, argv));
    if (asked.wants_help)
        fputs(usage, stdout);
    else if (asked.wants_version)
        puts("lantern-replay " LANTERN_VERSION);
    else if (result == STATUS_OK)
        result = replay(&asked);
    return (int)result;
}

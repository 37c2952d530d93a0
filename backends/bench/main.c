#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <os/text.h>

#include "bench.h"

static const char usage[] =
    "usage: lantern-bench draws|threads|uploads [options]\n"
    "\n"
    "Times the RHI against hand-written code for the backend's native API (\"raw\"), and checks\n"
    "what each variant produces.\n"
    "\n"
    "  draws     recording one-triangle draws, in nanoseconds a draw\n"
    "  threads   recording on several threads against one\n"
    "  uploads   streaming into a buffer, against a plain staging copy\n"
    "\n"
    "  --backend NAME|PATH  default: $LANTERN_BACKEND, or the best available\n"
    "  --adapter N\n"
    "  --frames N           timed frames of each variant (60)\n"
    "  --draws N            draws a list, a multiple of 8 (50000)\n"
    "  --threads N          for threads (8)\n"
    "  --mebibytes N        for uploads: how much a frame sends (128)\n"
    "  --only VARIANT       for draws: run one variant, as for a profiler\n"
    "  --native-validation  run the native API's checks on every variant but the peers\n"
    "  --json\n"
    "  --help, --version\n";

void bench_fail(int status, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rhi_print(stderr, "lantern-bench: %s\n", text);
    exit(status);
}

void bench_require(rhi_result result) {
    if (result < 0)
        exit(result == RHI_ERROR_UNKNOWN_BACKEND ? EXIT_USAGE : EXIT_UNAVAILABLE);
}

void *bench_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        bench_fail(EXIT_UNAVAILABLE, "out of memory");
    return memory;
}

native_api find_native_api(const char *backend) {
    (void)backend;
#ifdef BENCH_HAS_VULKAN
    if (strcmp(backend, "vulkan") == 0)
        return (native_api){vulkan_recorder, vulkan_copier};
#endif
#ifdef BENCH_HAS_D3D12
    if (strcmp(backend, "d3d12") == 0)
        return (native_api){d3d12_recorder, d3d12_copier};
#endif
    return (native_api){0};
}

/* Takes "--name=value" or "--name value". */
static bool take_text(char ***cursor, const char *name, const char **value) {
    size_t length = strlen(name);
    const char *argument = **cursor;
    if (strncmp(argument, name, length) != 0 || (argument[length] && argument[length] != '='))
        return false;
    *value = argument[length] ? argument + length + 1 : *++*cursor;
    if (!*value)
        bench_fail(EXIT_USAGE, "%s needs a value", name);
    return true;
}

static bool take_number(char ***cursor, const char *name, uint32_t least, uint32_t most,
                        uint32_t *value) {
    const char *text;
    if (!take_text(cursor, name, &text))
        return false;
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        bench_fail(EXIT_USAGE, "%s takes a number from %u to %u, not \"%s\"", name, least, most,
                   text);
    *value = (uint32_t)number;
    return true;
}

static const char *parse_arguments(char **argument, options *given) {
    const char *command = NULL;
    for (; *argument; argument++) {
        if (strcmp(*argument, "--help") == 0 || strcmp(*argument, "-h") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*argument, "--version") == 0) {
            puts("lantern-bench " LANTERN_VERSION);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*argument, "--json") == 0) {
            given->json = true;
        } else if (strcmp(*argument, "--native-validation") == 0) {
            given->device.native_validation = true;
        } else if (**argument != '-' && !command) {
            command = *argument;
        } else if (!take_text(&argument, "--backend", &given->device.backend) &&
                   !take_text(&argument, "--only", &given->only) &&
                   !take_number(&argument, "--adapter", 0, 255, &given->device.adapter) &&
                   !take_number(&argument, "--frames", 1, MAX_FRAMES, &given->frames) &&
                   !take_number(&argument, "--draws", 1, MAX_DRAWS, &given->draws) &&
                   !take_number(&argument, "--threads", 2, MAX_LANES, &given->threads) &&
                   !take_number(&argument, "--mebibytes", 1, 1024, &given->mebibytes)) {
            bench_fail(EXIT_USAGE, "unexpected argument \"%s\"; see --help", *argument);
        }
    }
    if (!command)
        bench_fail(EXIT_USAGE, "give a command: draws, threads or uploads; see --help");
    if (given->draws % DRAWS_PER_MATERIAL != 0)
        bench_fail(EXIT_USAGE, "--draws takes a multiple of %d", DRAWS_PER_MATERIAL);
    return command;
}

/* Starts the backend once, so that what is said of its choice is said once, and pins it. */
static void settle_backend(options *given, cJSON *report) {
    rhi_device *device;
    bench_require(rhi_device_create(&given->device, &device));
    const rhi_device_info *info = rhi_device_get_info(device);
    const cJSON *name = cJSON_AddStringToObject(report, "backend", info->backend);
    cJSON_AddStringToObject(report, "adapter", info->adapter.name);
    cJSON_AddStringToObject(report, "driver", info->adapter.driver);
    cJSON_AddNumberToObject(report, "frames", given->frames);
    if (!given->json)
        printf("%s on %s (%s), %u frames\n", info->backend, info->adapter.name,
               info->adapter.driver, given->frames);
    rhi_device_destroy(device);
    const char *from_environment = getenv("LANTERN_BACKEND");
    if (!given->device.backend)
        given->device.backend =
            from_environment && *from_environment ? from_environment : name->valuestring;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(const options *given, cJSON *report);
    } commands[] = {{"draws", bench_draws}, {"threads", bench_threads}, {"uploads", bench_uploads}};
    options given = {.frames = 60, .draws = DEFAULT_DRAWS, .threads = 8, .mebibytes = 128};
    const char *command = parse_arguments(arguments + (count > 0), &given);
    size_t chosen = 0;
    while (strcmp(commands[chosen].name, command) != 0)
        if (++chosen == sizeof commands / sizeof commands[0])
            bench_fail(EXIT_USAGE, "\"%s\" is not draws, threads or uploads", command);

    cJSON_InitHooks(&(cJSON_Hooks){bench_allocate, free});
    cJSON *report = cJSON_CreateObject();
    settle_backend(&given, report);
    commands[chosen].run(&given, report);
    if (given.json) {
        char *text = cJSON_Print(report);
        rhi_print_json(stdout, text ? text : "");
        free(text);
    }
    cJSON_Delete(report);
    return EXIT_SUCCESS;
}

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <os/options.h>
#include <os/text.h>

#include "bench.h"

static const char usage[] =
    "usage: lantern-bench draws|threads|uploads|rays [options]\n"
    "\n"
    "Times the RHI against hand-written code for the backend's native API (\"raw\"), and checks\n"
    "what each variant produces.\n"
    "\n"
    "  draws     recording one-triangle draws, in nanoseconds a draw\n"
    "  threads   recording on several threads against one\n"
    "  uploads   streaming into a buffer, against a plain staging copy\n"
    "  rays      building and tracing a scene, against the driver's ray pipeline\n";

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

static bool take_command(void *target, const char *text) {
    options *given = target;
    if (given->command)
        return false;
    given->command = text;
    return true;
}

#define AT(member) offsetof(options, member)

/* clang-format off */
static const rhi_option option_table[] = {
    {"backend", "NAME|PATH", rhi_read_text, AT(device.backend), .help = "default: $LANTERN_BACKEND, or the best available"},
    {"adapter", "N", rhi_read_whole, AT(device.adapter), .help = "as `lantern backends` numbers them", .most = 255},
    {"frames", "N", rhi_read_whole, AT(frames), .help = "timed frames of each variant; default 60", .least = 1, .most = MAX_FRAMES},
    {"draws", "N", rhi_read_whole, AT(draws), .help = "draws a list, a multiple of 8; default 50000", .least = 1, .most = MAX_DRAWS},
    {"threads", "N", rhi_read_whole, AT(threads), .help = "threads: how many; default 8", .least = 2, .most = MAX_LANES},
    {"mebibytes", "N", rhi_read_whole, AT(mebibytes), .help = "uploads: how much a frame sends; default 128", .least = 1, .most = 1024},
    {"triangles", "FILE", rhi_read_text, AT(triangles), .help = "rays: nine floats for each triangle; default: random ones"},
    {"side", "N", rhi_read_whole, AT(side), .help = "rays: N by N of them, a multiple of 8; default 1024", .least = 8, .most = 2040},
    {"instances", "N", rhi_read_whole, AT(instances), .help = "rays: in the scene whose build is timed; default 10000", .least = 1, .most = RHI_MAX_RAY_INSTANCES},
    {"only", "VARIANT", rhi_read_text, AT(only), .help = "draws, rays: run one variant, as for a profiler"},
    {"native-validation", NULL, rhi_read_switch, AT(device.native_validation), .help = "run the native API's checks on every variant but the peers"},
    {"json", NULL, rhi_read_switch, AT(json), .help = "print the result as JSON"},
};
/* clang-format on */

static void parse_arguments(int count, char **arguments, options *given) {
    const rhi_command_line line = {.program = "lantern-bench",
                                   .usage = usage,
                                   .options = option_table,
                                   .option_count = sizeof option_table / sizeof *option_table,
                                   .take_operand = take_command};
    rhi_option_parser parser = {.line = &line, .target = given};
    if (!rhi_options_parse(&parser, count, arguments))
        bench_fail(EXIT_USAGE, "%s", parser.problem);
    if (rhi_options_answer(&parser))
        exit(EXIT_SUCCESS);
    if (!given->command)
        bench_fail(EXIT_USAGE, "give a command: draws, threads, uploads or rays; see --help");
    if (given->side % 8 != 0)
        bench_fail(EXIT_USAGE, "--side takes a multiple of 8");
    if (given->draws % DRAWS_PER_MATERIAL != 0)
        bench_fail(EXIT_USAGE, "--draws takes a multiple of %d", DRAWS_PER_MATERIAL);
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
    } commands[] = {{"draws", bench_draws},
                    {"threads", bench_threads},
                    {"uploads", bench_uploads},
                    {"rays", bench_rays}};
    options given = {.frames = 60,
                     .draws = DEFAULT_DRAWS,
                     .threads = 8,
                     .mebibytes = 128,
                     .side = 1024,
                     .instances = 10000};
    parse_arguments(count, arguments, &given);
    size_t chosen = 0;
    while (strcmp(commands[chosen].name, given.command) != 0)
        if (++chosen == sizeof commands / sizeof commands[0])
            bench_fail(EXIT_USAGE, "\"%s\" is not draws, threads, uploads or rays", given.command);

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

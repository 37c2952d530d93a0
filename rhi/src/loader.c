#include "loader.h"

#include <stdlib.h>
#include <string.h>

#include <os/file.h>

/* Defined in backends/, the one place that names them. Null past the last. */
const rhi_backend *rhi_builtin_table(uint32_t index);

const char *rhi_builtin_backend(uint32_t index) {
    const rhi_backend *table = rhi_builtin_table(index);
    return table ? table->name : NULL;
}

static rhi_result fail_unknown(rhi_context *context, const char *name) {
    char names[256] = "";
    for (uint32_t i = 0; rhi_builtin_table(i); i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s, ",
                 rhi_builtin_backend(i));
    return rhi_fail(context, RHI_MESSAGE_BACKEND_UNKNOWN,
                    "there is no backend \"%s\"; use %sor the path of a backend module", name,
                    names);
}

static rhi_result open_module(rhi_context *context, const char *name, const rhi_backend **table) {
    char path[4096], cause[512];
    bool has_folder = strpbrk(name, "/\\");
    bool is_path = has_folder || strstr(name, RHI_MODULE_SUFFIX);
    if (is_path)
        snprintf(path, sizeof path, "%s%s", has_folder ? "" : "./", name);
    else
        snprintf(path, sizeof path, "lantern-backend-%s" RHI_MODULE_SUFFIX, name);

    void *library = rhi_library_open(path, cause, sizeof cause);
    if (!library && !is_path)
        return fail_unknown(context, name);
    if (!library)
        return rhi_fail(context,
                        rhi_file_get_status(path).kind == RHI_FILE_ABSENT
                            ? RHI_MESSAGE_BACKEND_UNKNOWN
                            : RHI_MESSAGE_BACKEND_INCOMPATIBLE,
                        "cannot load the backend module: %s", cause);
    const rhi_backend *(*entry)(void) =
        (const rhi_backend *(*)(void))rhi_library_symbol(library, "rhi_backend_entry");
    *table = entry ? entry() : NULL;
    if (!*table)
        return rhi_fail(context, RHI_MESSAGE_BACKEND_INCOMPATIBLE,
                        "%s is not a backend module: it has no rhi_backend_entry that returns a "
                        "table",
                        path);
    return RHI_OK;
}

static const char *first_missing_function(const rhi_backend *table) {
#define REQUIRED_ROW(result, name, parameters) {#name, table->name != NULL},
    const struct {
        const char *name;
        bool is_present;
    } required[] = {RHI_BACKEND_REQUIRED_FUNCTIONS(REQUIRED_ROW)};
    for (size_t i = 0; i < RHI_COUNT_OF(required); i++)
        if (!required[i].is_present)
            return required[i].name;
    return NULL;
}

static rhi_result copy_table(rhi_context *context, const char *source, const rhi_backend *given,
                             rhi_backend *table) {
    if (given->version != RHI_BACKEND_VERSION)
        return rhi_fail(context, RHI_MESSAGE_BACKEND_INCOMPATIBLE,
                        "%s was built for version %u of the backend interface, and this RHI has "
                        "version %d; rebuild it against this Lantern's headers",
                        source, given->version, RHI_BACKEND_VERSION);
    *table = (rhi_backend){0};
    memcpy(table, given, RHI_MIN(given->size, sizeof *table) / sizeof(void *) * sizeof(void *));
    const char *missing = table->name ? first_missing_function(table) : "name";
    if (missing)
        return rhi_fail(context, RHI_MESSAGE_BACKEND_INCOMPATIBLE,
                        "the table of %s lacks `%s`, which is required; fill it in, and set `size`",
                        source, missing);
    if (!table->cmd_begin_marker || !table->cmd_end_marker) {
        table->cmd_begin_marker = NULL;
        table->cmd_end_marker = NULL;
    }
    return RHI_OK;
}

rhi_features rhi_backend_possible_features(const rhi_backend *table) {
#define AND_PRESENT(result, name, parameters)           \
    &&table->name /* NOLINT(bugprone-macro-parentheses) \
                   */
    bool has_queries = true RHI_BACKEND_QUERY_FUNCTIONS(AND_PRESENT);
    bool has_swapchains = true RHI_BACKEND_SWAPCHAIN_FUNCTIONS(AND_PRESENT);
    bool has_slots = true RHI_BACKEND_BINDLESS_FUNCTIONS(AND_PRESENT);
    bool has_meshes = true RHI_BACKEND_MESH_FUNCTIONS(AND_PRESENT);
    bool has_rays = true RHI_BACKEND_RAY_FUNCTIONS(AND_PRESENT);
    rhi_features absent =
        (has_slots ? 0 : RHI_FEATURE_BINDLESS) |
        (has_queries ? 0 : RHI_FEATURE_TIMESTAMPS | RHI_FEATURE_OCCLUSION_QUERIES) |
        (has_swapchains ? 0 : RHI_FEATURE_PRESENT | RHI_FEATURE_HDR_SWAPCHAINS) |
        (has_meshes ? 0 : RHI_FEATURE_MESH_SHADERS) |
        (table->texture_import ? 0 : RHI_FEATURE_TEXTURE_IMPORT) |
        (has_rays ? 0 : RHI_FEATURE_NATIVE_RAYS) |
        (table->pipeline_cache_save ? 0 : RHI_FEATURE_PIPELINE_CACHE);
    return ~absent;
}

static uint32_t slowness(rhi_adapter_type type) {
    switch (type) {
    case RHI_ADAPTER_DISCRETE: return 0;
    case RHI_ADAPTER_INTEGRATED: return 1;
    case RHI_ADAPTER_OTHER: return 2;
    default: return 3;
    }
}

static rhi_result list_adapters(rhi_context *context, rhi_loaded_backend *loaded) {
    context->backend_name = loaded->table.name;
    loaded->adapter_count = 0;
    for (uint32_t index = 0, count = 1; index < RHI_MIN(count, RHI_MAX_ADAPTERS); index++) {
        rhi_adapter_info info = {0};
        RHI_TRY(loaded->table.adapter_describe(&context->host, index, &info, &count));
        if (index >= count)
            break;
        info.name[sizeof info.name - 1] = info.driver[sizeof info.driver - 1] = '\0';
        uint32_t place = loaded->adapter_count++;
        for (; place && slowness(loaded->adapters[place - 1].info.type) > slowness(info.type);
             place--)
            loaded->adapters[place] = loaded->adapters[place - 1];
        loaded->adapters[place].info = info;
        loaded->adapters[place].index = index;
    }
    if (!loaded->adapter_count)
        return rhi_fail(context, RHI_MESSAGE_ADAPTER_MISSING, "%s: it finds no adapter",
                        loaded->table.name);
    return RHI_OK;
}

static rhi_result load_table(rhi_context *context, const char *source, const rhi_backend *table,
                             rhi_loaded_backend *loaded) {
    RHI_TRY(copy_table(context, source, table, &loaded->table));
    return list_adapters(context, loaded);
}

static void append_cause(void *causes, const rhi_message *message) {
    size_t length = strlen(causes);
    if (message->severity == RHI_SEVERITY_ERROR)
        snprintf((char *)causes + length, RHI_MESSAGE_LENGTH - length, "%s%s", length ? "; " : "",
                 message->text);
}

/* Never a backend that takes no shaders, since that draws nothing. */
static rhi_result load_first_available(rhi_context *context, rhi_loaded_backend *loaded) {
    char causes[RHI_MESSAGE_LENGTH] = "";
    rhi_message_sink sink = context->sink;
    context->sink = (rhi_message_sink){append_cause, causes};
    rhi_result result = RHI_ERROR_UNAVAILABLE;
    const rhi_backend *table;
    for (uint32_t i = 0; result < 0 && (table = rhi_builtin_table(i)) != NULL; i++)
        if (table->shader_target)
            result = load_table(context, table->name, table, loaded);
    context->sink = sink;
    if (result < 0)
        return rhi_fail(context, RHI_MESSAGE_ADAPTER_MISSING, "no backend can start (%s)",
                        *causes ? causes : "this build has none that draws");
    if (*causes)
        rhi_report(context, RHI_SEVERITY_WARNING, RHI_MESSAGE_BACKEND_PASSED_OVER,
                   "using %s, the first backend that can start (%s)", loaded->table.name, causes);
    return RHI_OK;
}

rhi_result rhi_backend_load(rhi_context *context, const rhi_device_desc *desc,
                            rhi_loaded_backend *loaded) {
    if (desc->backend_table)
        return load_table(context, "`backend_table`", desc->backend_table, loaded);
    const char *name = desc->backend && *desc->backend ? desc->backend : getenv("LANTERN_BACKEND");
    if (!name || !*name)
        return load_first_available(context, loaded);
    const rhi_backend *table;
    for (uint32_t i = 0; (table = rhi_builtin_table(i)) != NULL; i++)
        if (strcmp(table->name, name) == 0)
            return load_table(context, name, table, loaded);
    RHI_TRY(open_module(context, name, &table));
    return load_table(context, name, table, loaded);
}

rhi_result rhi_enumerate_adapters(const rhi_device_desc *desc, rhi_adapter_info *adapters,
                                  uint32_t *count) {
    uint32_t capacity = *count;
    *count = 0;
    rhi_context context;
    rhi_context_init(&context, desc);
    rhi_loaded_backend loaded;
    RHI_TRY(rhi_backend_load(&context, desc, &loaded));
    for (; *count < RHI_MIN(capacity, loaded.adapter_count); ++*count)
        adapters[*count] = loaded.adapters[*count].info;
    return RHI_OK;
}

rhi_result rhi_backend_get_table(const rhi_device_desc *desc, rhi_backend *table, size_t size) {
    memset(table, 0, size);
    rhi_context context;
    rhi_context_init(&context, desc);
    rhi_loaded_backend loaded;
    RHI_TRY(rhi_backend_load(&context, desc, &loaded));
    loaded.table.size = (uint32_t)RHI_MIN(size, sizeof loaded.table);
    memcpy(table, &loaded.table, loaded.table.size);
    return RHI_OK;
}

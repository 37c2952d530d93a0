#include "context.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <os/text.h>

/* Each allocation starts with its size, padded to keep malloc's alignment. */
enum {
    ALLOCATION_HEADER = 16
};

const char *rhi_result_text(rhi_result result) {
    switch (result) {
    case RHI_OK: return "success";
    case RHI_TIMEOUT: return "timed out";
    case RHI_SKIP_FRAME: return "the window has no area";
    case RHI_ERROR_INVALID_ARGUMENT: return "invalid argument";
    case RHI_ERROR_OUT_OF_MEMORY: return "out of memory";
    case RHI_ERROR_DEVICE_LOST: return "device lost";
    case RHI_ERROR_UNSUPPORTED: return "unsupported";
    case RHI_ERROR_UNKNOWN_BACKEND: return "unknown backend";
    case RHI_ERROR_UNAVAILABLE: return "backend unavailable";
    case RHI_ERROR_BAD_DATA: return "bad data";
    case RHI_ERROR_SURFACE_LOST: return "surface lost";
    case RHI_ERROR_IO: return "input or output failed";
    }
    return "unknown result";
}

static const char *message_name(rhi_message_id id) {
#define NAME_CASE(name, number, meaning) \
    case RHI_MESSAGE_##name: return #name;
    switch (id) {
        RHI_MESSAGES(NAME_CASE)
    default: return "NONE";
    }
#undef NAME_CASE
}

static rhi_result result_of(rhi_message_id id) {
    switch (id) {
    case RHI_MESSAGE_BACKEND_UNKNOWN: return RHI_ERROR_UNKNOWN_BACKEND;
    case RHI_MESSAGE_BACKEND:
    case RHI_MESSAGE_BACKEND_INCOMPATIBLE:
    case RHI_MESSAGE_ADAPTER_MISSING: return RHI_ERROR_UNAVAILABLE;
    case RHI_MESSAGE_OUT_OF_MEMORY: return RHI_ERROR_OUT_OF_MEMORY;
    case RHI_MESSAGE_DEVICE_LOST: return RHI_ERROR_DEVICE_LOST;
    case RHI_MESSAGE_UNSUPPORTED: return RHI_ERROR_UNSUPPORTED;
    case RHI_MESSAGE_BAD_SHADER_PACKAGE: return RHI_ERROR_BAD_DATA;
    case RHI_MESSAGE_CAPTURE: return RHI_ERROR_IO;
    default: return RHI_ERROR_INVALID_ARGUMENT;
    }
}

static void print_message(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity != RHI_SEVERITY_INFO)
        rhi_print(stderr, "rhi %s [%s] %s\n",
                  message->severity == RHI_SEVERITY_ERROR ? "error" : "warning", message->id_name,
                  message->text);
}

static void send(const rhi_context *context, rhi_severity severity, rhi_message_id id,
                 const char *text) {
    rhi_novelty novelty =
        context->history ? rhi_history_add(context->history, text) : RHI_NOVELTY_NEW;
    char longer[RHI_MESSAGE_LENGTH + 64];
    if (novelty == RHI_NOVELTY_REPEATED)
        return;
    if (novelty == RHI_NOVELTY_LAST_OF_ITS_KIND) {
        snprintf(longer, sizeof longer, "%s (more like this are not reported)", text);
        text = longer;
    }
    context->sink.receive(context->sink.user, &(rhi_message){severity, id, message_name(id), text});
}

void rhi_report(const rhi_context *context, rhi_severity severity, rhi_message_id id,
                const char *format, ...) {
    char text[RHI_MESSAGE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    send(context, severity, id, text);
}

rhi_result rhi_fail(const rhi_context *context, rhi_message_id id, const char *format, ...) {
    char text[RHI_MESSAGE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    send(context, RHI_SEVERITY_ERROR, id, text);
    return result_of(id);
}

static void *default_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void default_free(void *user, void *memory) {
    (void)user;
    free(memory);
}

void *rhi_allocate(rhi_context *context, size_t size) {
    char *block = NULL;
    if (size <= SIZE_MAX / 2)
        block = context->allocator.allocate(context->allocator.user, size + ALLOCATION_HEADER);
    if (!block) {
        rhi_fail(context, RHI_MESSAGE_OUT_OF_MEMORY, "cannot allocate %zu bytes of host memory",
                 size);
        return NULL;
    }
    memcpy(block, &size, sizeof size);
    rhi_atomic_add(&context->allocated_bytes, (int64_t)size);
    return memset(block + ALLOCATION_HEADER, 0, size);
}

void rhi_free(rhi_context *context, void *memory) {
    if (!memory)
        return;
    char *block = (char *)memory - ALLOCATION_HEADER;
    size_t size;
    memcpy(&size, block, sizeof size);
    rhi_atomic_add(&context->allocated_bytes, -(int64_t)size);
    context->allocator.free(context->allocator.user, block);
}

uint64_t rhi_hash(uint64_t hash, const void *data, size_t size) {
    const uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3U;
    return hash;
}

static void *host_allocate(const rhi_host *host, size_t size) {
    return rhi_allocate((rhi_context *)host, size);
}

static void host_free(const rhi_host *host, void *memory) {
    rhi_free((rhi_context *)host, memory);
}

RHI_PRINTF(4)
static void host_report(const rhi_host *host, rhi_severity severity, rhi_message_id id,
                        const char *format, ...) {
    const rhi_context *context = (const rhi_context *)host;
    char text[RHI_MESSAGE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rhi_report(context, severity, id, "%s: %s", context->backend_name, text);
}

static void *host_library_open(const rhi_host *host, const char *name) {
    char cause[512];
    void *library = rhi_library_open(name, cause, sizeof cause);
    if (!library)
        host_report(host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND, "cannot load its driver: %s",
                    cause);
    return library;
}

static rhi_symbol host_library_symbol(const rhi_host *host, void *library, const char *name) {
    (void)host;
    return rhi_library_symbol(library, name);
}

void rhi_context_init(rhi_context *context, const rhi_device_desc *desc) {
    *context = (rhi_context){
        .host = {host_allocate, host_free, host_report, host_library_open, host_library_symbol},
        .allocator = desc->allocator,
        .sink = desc->messages,
        .backend_name = "",
    };
    if (!context->allocator.allocate || !context->allocator.free)
        context->allocator = (rhi_allocator){default_allocate, default_free, NULL};
    if (!context->sink.receive)
        context->sink.receive = print_message;
}

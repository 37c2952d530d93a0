/* Lantern RHI: the ids of diagnostics. Included by <rhi/rhi.h>. */
#ifndef RHI_MESSAGES_H
#define RHI_MESSAGES_H

/* X(name, number, meaning). A name and its number never change. These are always reported. */
#define RHI_CORE_MESSAGES(X)                                                     \
    X(BACKEND, 1, "the backend or its driver reports a problem")                 \
    X(NATIVE_VALIDATION, 2, "the native API's own checks report a problem")      \
    X(BACKEND_UNKNOWN, 3, "no backend has that name or path")                    \
    X(BACKEND_INCOMPATIBLE, 4, "a backend's table does not suit this RHI")       \
    X(BACKEND_PASSED_OVER, 5, "the default choice skipped a backend")            \
    X(ADAPTER_MISSING, 6, "the backend has no adapter of that number")           \
    X(OUT_OF_MEMORY, 7, "host memory, GPU memory or handles ran out")            \
    X(DEVICE_LOST, 8, "the device stopped working")                              \
    X(STALE_HANDLE, 9, "a handle is null, destroyed or not of this device")      \
    X(BAD_DESC, 10, "a desc or an argument is impossible on every backend")      \
    X(UNSUPPORTED, 11, "the device lacks a feature or a format")                 \
    X(BAD_SHADER_PACKAGE, 12, "a shader package is damaged or lacks the target") \
    X(BINDING_MISSING, 13, "a bind group lacks what its shader declares")        \
    X(PIPELINE_CACHE_IGNORED, 14, "a saved pipeline cache is stale or damaged")  \
    X(NEVER_SIGNALLED, 15, "a call would wait for a fence that nothing signals") \
    X(FRAME_ORDER, 16, "acquire and present do not alternate")                   \
    X(CAPTURE, 17, "a capture cannot be written or read")                        \
    X(LIST_STATE, 18, "a list is used after it was given back, or ends inside a pass")

#define RHI_MESSAGES(X) RHI_CORE_MESSAGES(X)

#define RHI_MESSAGE_ENUMERATOR(name, number, meaning) RHI_MESSAGE_##name = (number),
typedef enum rhi_message_id {
    RHI_MESSAGE_NONE = 0,
    RHI_MESSAGES(RHI_MESSAGE_ENUMERATOR)
} rhi_message_id;
#undef RHI_MESSAGE_ENUMERATOR

#endif

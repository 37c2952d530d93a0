/* Pieces of messages, which name the values that a mistake is about. */
#ifndef RHI_PHRASES_H
#define RHI_PHRASES_H

#include <inttypes.h>

#include <rhi/rhi.h>

#include "compiler.h"

typedef struct rhi_phrase {
    char text[320];
} rhi_phrase;

/* Both write into `room`, and return its text. */
RHI_PRINTF(2) const char *rhi_say(rhi_phrase *room, const char *format, ...);
const char *rhi_say_texture(rhi_phrase *room, const rhi_texture_desc *desc);

/* These last until the end of the block that they are in. */
#define RHI_SAY(...) rhi_say(&(rhi_phrase){""}, __VA_ARGS__)
#define RHI_SAY_TEXTURE(desc) rhi_say_texture(&(rhi_phrase){""}, desc)

/* Null if the enum `value` is at most `last`; otherwise a phrase that names it. */
#define RHI_SAY_UNKNOWN(room, name, value, last) \
    ((uint32_t)(value) <= (last)                 \
         ? NULL                                  \
         : rhi_say(room, "`%s` is %d, which is not one of its enum's values", name, (int)(value)))

const char *rhi_format_name(rhi_format format);
const char *rhi_scalar_name(rhi_scalar scalar);
const char *rhi_queue_name(rhi_queue queue);
const char *rhi_memory_name(rhi_memory memory);
const char *rhi_texture_type_name(rhi_texture_type type);

/* How the texture can come to have one more usage, or why it cannot. */
struct rhi_texture_object;
const char *rhi_usage_advice(const struct rhi_texture_object *texture, rhi_texture_usage usage);

#endif

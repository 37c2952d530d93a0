/* Writable buffers are bound as RWStructuredBuffer<uint>, where SPIRV-Cross declares them raw. They
 * are already arrays of words, so each of their few methods has a plain counterpart. */
#include "targets/targets.h"

#include <string.h>

#define RAW_TYPE "RWByteAddressBuffer "

/* In a definition @ stands for the buffer. */
#define ATOMIC(name)                                                                      \
    "Interlocked" name, "void @_Interlocked" name "(uint at, uint value, out uint old)\n" \
                        "{ uint was; Interlocked" name "(@[at >> 2], value, was); old = was; }\n"

static const struct {
    const char *name, *definition;
} methods[] = {
    {"Load", "uint @_Load(uint at) { return @[at >> 2]; }\n"},
    {"Store", "void @_Store(uint at, uint value) { @[at >> 2] = value; }\n"},
    {"GetDimensions", "void @_GetDimensions(out uint size)\n{ uint stride; @.GetDimensions(size, "
                      "stride); size *= 4; }\n"},
    {ATOMIC("Add")},
    {ATOMIC("And")},
    {ATOMIC("Or")},
    {ATOMIC("Xor")},
    {ATOMIC("Min")},
    {ATOMIC("Max")},
    {ATOMIC("Exchange")},
    {"InterlockedCompareExchange",
     "void @_InterlockedCompareExchange(uint at, uint expected, uint value, out uint old)\n"
     "{ uint was; InterlockedCompareExchange(@[at >> 2], expected, value, was); old = was; }\n"},
};

/* Turns `b.Load(` into `b_Load(`. Returns null if the method is never called. */
static const char *redirect_calls(const char *code, const char *name, const char *method) {
    const char *call = format_text("%s.%s", name, method);
    if (!find_word(code, call))
        return NULL;
    char *result = format_text("%s", code);
    for (char *at = result; (at = (char *)find_word(at, call)) != NULL;)
        at[strlen(name)] = '_';
    return result;
}

const char *structure_writable_buffers(const char *hlsl) {
    buffer result = {0};
    /* With 16-bit types, SPIRV-Cross names each access's type. */
    hlsl = replace_all(replace_all(hlsl, ".Load<uint>(", ".Load("), ".Store<uint>(", ".Store(");
    for (const char *found; (found = strstr(hlsl, RAW_TYPE)) != NULL;) {
        append(&result, hlsl, (size_t)(found - hlsl));
        hlsl = found + strlen(RAW_TYPE);
        const char *name = copy_bytes(hlsl, identifier_length(hlsl));
        if (hlsl[strlen(name)] == '[') { /* a bindless table, whose views are raw */
            append_text(&result, RAW_TYPE);
            continue;
        }
        append_format(&result, "RWStructuredBuffer<uint> %s\n", next_line(&hlsl));
        for (size_t i = 0; i < COUNT_OF(methods); i++) {
            const char *redirected = redirect_calls(hlsl, name, methods[i].name);
            if (redirected) {
                hlsl = redirected;
                append_text(&result, replace_all(methods[i].definition, "@", name));
            }
        }
    }
    append_text(&result, hlsl);
    return result.data;
}

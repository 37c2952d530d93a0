/* vkd3d's RWByteAddressBuffer has neither loads nor atomics. Each one becomes an
 * RWStructuredBuffer<uint>, and each of its methods a function: `b.Load2(` turns into `b_Load2(`.
 */
#include "program.h"

#include <string.h>

#define RAW_TYPE "RWByteAddressBuffer "

/* In a definition @ stands for the buffer. */
#define ATOMIC(name, type)                                         \
    "void @_" name "(uint at, " type " value, out " type " old)\n" \
    "{ uint was; " name "(@[at >> 2], asuint(value), was); old = (" type ")was; }\n"
#define COMPARE_EXCHANGE(type)                                                                  \
    "void @_InterlockedCompareExchange(uint at, " type " expected, " type " value, out " type   \
    " old)\n"                                                                                   \
    "{ uint was; InterlockedCompareExchange(@[at >> 2], asuint(expected), asuint(value), was);" \
    " old = (" type ")was; }\n"
/* The elements are unsigned, so the native operation would compare them as such. */
#define SIGNED_EXTREME(name, pick)                                                        \
    "void @_" name "(uint at, int value, out int old)\n"                                  \
    "{ uint was = 0u, expected; [loop] do { expected = was;\n"                            \
    "  InterlockedCompareExchange(@[at >> 2], expected, asuint(" pick "(asint(expected)," \
    " value)), was); } while (was != expected); old = asint(was); }\n"
#define ANY_SIGN(name) name, ATOMIC(name, "uint") ATOMIC(name, "int")

static const struct {
    const char *name, *definition;
} methods[] = {
    {"Load", "uint @_Load(uint at) { return @[at >> 2]; }\n"},
    {"Load2", "uint2 @_Load2(uint at) { uint i = at >> 2; return uint2(@[i], @[i + 1]); }\n"},
    {"Load3",
     "uint3 @_Load3(uint at) { uint i = at >> 2; return uint3(@[i], @[i + 1], @[i + 2]); }\n"},
    {"Load4", "uint4 @_Load4(uint at)\n"
              "{ uint i = at >> 2; return uint4(@[i], @[i + 1], @[i + 2], @[i + 3]); }\n"},
    {"Store", "void @_Store(uint at, uint v) { @[at >> 2] = v; }\n"},
    {"Store2",
     "void @_Store2(uint at, uint2 v) { uint i = at >> 2; @[i] = v.x; @[i + 1] = v.y; }\n"},
    {"Store3", "void @_Store3(uint at, uint3 v)\n"
               "{ uint i = at >> 2; @[i] = v.x; @[i + 1] = v.y; @[i + 2] = v.z; }\n"},
    {"Store4",
     "void @_Store4(uint at, uint4 v)\n"
     "{ uint i = at >> 2; @[i] = v.x; @[i + 1] = v.y; @[i + 2] = v.z; @[i + 3] = v.w; }\n"},
    {ANY_SIGN("InterlockedAdd")},
    {ANY_SIGN("InterlockedAnd")},
    {ANY_SIGN("InterlockedOr")},
    {ANY_SIGN("InterlockedXor")},
    {ANY_SIGN("InterlockedExchange")},
    {"InterlockedCompareExchange", COMPARE_EXCHANGE("uint") COMPARE_EXCHANGE("int")},
    {"InterlockedMin", ATOMIC("InterlockedMin", "uint") SIGNED_EXTREME("InterlockedMin", "min")},
    {"InterlockedMax", ATOMIC("InterlockedMax", "uint") SIGNED_EXTREME("InterlockedMax", "max")},
};

/* Returns null if the method is never called. */
static const char *redirect_calls(const char *code, const char *name, const char *method) {
    const char *call = format_text("%s.%s", name, method);
    char *result = format_text("%s", code);
    bool called = false;
    for (char *at = result; (at = (char *)find_word(at, call)) != NULL; called = true)
        at[strlen(name)] = '_';
    return called ? result : NULL;
}

const char *structure_writable_buffers(const char *hlsl) {
    buffer result = {0};
    for (const char *found; (found = strstr(hlsl, RAW_TYPE)) != NULL;) {
        append(&result, hlsl, (size_t)(found - hlsl));
        hlsl = found + strlen(RAW_TYPE);
        const char *name = copy_bytes(hlsl, identifier_length(hlsl));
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

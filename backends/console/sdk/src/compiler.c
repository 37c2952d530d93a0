// Finds the slots that a shader reads and writes, which OpenGL cannot report, and packs it.
#include "container.h"

#include <csim_compiler.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SOURCE_SIZE = 16 << 20
};

typedef struct token {
    const char *text;
    size_t length;
} token;

// What precedes a top-level `;` or `{`.
typedef struct declaration {
    bool is_uniform, is_buffer, is_sampler, is_image, read_only, write_only, has_binding;
    unsigned long binding, count;
    token name; // empty for a block without an instance name
} declaration;

static const char *skip_blanks(const char *text) {
    for (;;) {
        if (isspace((unsigned char)*text)) {
            text++;
        } else if (*text == '#' || !strncmp(text, "//", 2)) {
            text += strcspn(text, "\n");
        } else if (!strncmp(text, "/*", 2)) {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else {
            return text;
        }
    }
}

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static token token_after(token previous) {
    token next = {skip_blanks(previous.text + previous.length), 0};
    while (is_letter(next.text[next.length]))
        next.length++;
    if (!next.length && *next.text)
        next.length = 1;
    return next;
}

static bool is_word(token word, const char *text) {
    return word.length == strlen(text) && !memcmp(word.text, text, word.length);
}

// Matches sampler2D, usamplerCube, iimage3D and the like.
static bool is_type_of(token word, const char *family) {
    size_t length = strlen(family);
    const char *text = word.text;
    if (strncmp(text, family, length) != 0 && (*text == 'i' || *text == 'u'))
        text++;
    return !strncmp(text, family, length) && text[length] && strchr("123CB", text[length]);
}

static void read_word(declaration *current, token word) {
    bool expects_type = current->is_uniform && !current->is_sampler && !current->is_image;
    current->is_sampler |= expects_type && is_type_of(word, "sampler");
    current->is_image |= expects_type && is_type_of(word, "image");
    current->is_uniform |= is_word(word, "uniform");
    current->is_buffer |= is_word(word, "buffer");
    current->read_only |= is_word(word, "readonly");
    current->write_only |= is_word(word, "writeonly");
    if (is_word(word, "binding") && is_word(token_after(word), "=")) {
        current->has_binding = true;
        current->binding = strtoul(token_after(token_after(word)).text, NULL, 0);
    }
    if (is_word(word, "["))
        current->count = strtoul(token_after(word).text, NULL, 0);
    else if (!current->count && is_letter(*word.text))
        current->name = word;
}

// Whether the name occurs again. Drivers cannot be asked: some overlook atomics.
static bool is_used(token name) {
    if (!name.length)
        return true;
    for (const char *at = strchr(name.text + name.length, *name.text); at;
         at = strchr(at + 1, *name.text)) {
        if (!is_letter(at[-1]) && !strncmp(at, name.text, name.length) &&
            !is_letter(at[name.length]))
            return true;
    }
    return false;
}

static bool add_resource(container_control *control, const declaration *resource,
                         csim_compiler_output *output) {
    static const char *const names[] = {"uniform buffer", "storage buffer", "texture",
                                        "storage image"};
    static const unsigned long limits[] = {16, 16, 32, 8};
    slot_kind kind = resource->is_buffer    ? SLOT_STORAGE_BUFFER
                     : resource->is_sampler ? SLOT_TEXTURE
                     : resource->is_image   ? SLOT_IMAGE
                                            : SLOT_UNIFORM_BUFFER;
    unsigned long count = resource->count ? resource->count : 1, first = resource->binding;
    if (!resource->has_binding) {
        snprintf(output->error, sizeof output->error, "a %s has no layout(binding = N)",
                 names[kind]);
        return false;
    }
    if (first >= limits[kind] || count > limits[kind] - first) {
        snprintf(output->error, sizeof output->error,
                 "%s slot %lu is out of range: a stage has %lu", names[kind], first + count - 1,
                 limits[kind]);
        return false;
    }
    uint32_t slots = is_used(resource->name) ? (uint32_t)(((1ull << count) - 1) << first) : 0;
    if (!resource->write_only || resource->read_only) // with both, its size is still read
        control->reads[kind] |= slots;
    if (!resource->read_only && (kind == SLOT_STORAGE_BUFFER || kind == SLOT_IMAGE))
        control->writes[kind] |= slots;
    return true;
}

static token skip_braces(token word) {
    for (int depth = 1; depth && word.length;) {
        word = token_after(word);
        depth += is_word(word, "{") - is_word(word, "}");
    }
    return word;
}

static bool find_resources(const char *glsl, container_control *control,
                           csim_compiler_output *output) {
    declaration current = {0};
    for (token word = token_after((token){glsl, 0}); word.length; word = token_after(word)) {
        bool is_resource = current.is_uniform || current.is_buffer;
        if (is_word(word, "{")) {
            word = skip_braces(word);
            current.name = (token){0};
            if (!is_resource)
                current = (declaration){0};
        } else if (is_word(word, ";")) {
            if (is_resource && !add_resource(control, &current, output))
                return false;
            current = (declaration){0};
        } else {
            read_word(&current, word);
        }
    }
    return true;
}

static int fail(csim_compiler_output *output, const char *message) {
    snprintf(output->error, sizeof output->error, "%s", message);
    return -1;
}

int csim_compile(csim_compiler_stage stage, const char *glsl, csim_compiler_output *output) {
    *output = (csim_compiler_output){0};
    if ((unsigned)stage > CSIM_COMPILER_COMPUTE)
        return fail(output, "the stage is not vertex, fragment or compute");
    if (!glsl || strncmp(glsl, "#version 450", 12) != 0 || !strchr(glsl, '\n'))
        return fail(output, "the source must start with the line #version 450");
    size_t length = strlen(glsl);
    if (length > MAX_SOURCE_SIZE)
        return fail(output, "the source is larger than 16 MiB");

    container_control control = {
        .magic = CONTAINER_MAGIC,
        .version = CONTAINER_VERSION,
        .control_size = CONTAINER_SECTION_ALIGNMENT,
        .code_size =
            (uint32_t)(length / CONTAINER_SECTION_ALIGNMENT + 1) * CONTAINER_SECTION_ALIGNMENT,
        .stage = stage,
    };
    if (!find_resources(glsl, &control, output))
        return -1;
    char *container = calloc(1, control.control_size + control.code_size);
    if (!container)
        return fail(output, "out of memory");
    memcpy(container + control.control_size, glsl, length + 1);
    control.code_checksum = container_checksum(container + control.control_size, control.code_size);
    memcpy(container, &control, sizeof control);
    output->container = container;
    output->size = control.control_size + control.code_size;
    return 0;
}

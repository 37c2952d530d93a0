/* Every option: its name, its help, and how its value is read. */
#include "option_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    VIEW = 1 << COMMAND_VIEW,
    RENDER = 1 << COMMAND_RENDER,
    INFO = 1 << COMMAND_INFO,
    DIFF = 1 << COMMAND_DIFF,
    BENCH = 1 << COMMAND_BENCH,
    BACKENDS = 1 << COMMAND_BACKENDS,
    SAVE = 1 << COMMAND_SAVE,
    SAMPLES = 1 << COMMAND_SAMPLES,
    DRAWING = VIEW | RENDER | DIFF | BENCH,
    SCENE = DRAWING | INFO,
    ANY = SCENE | SAVE | BACKENDS | SAMPLES,
};

const char *const command_names[COMMAND_COUNT] = {"",      "render",   "info",    "diff",
                                                  "bench", "backends", "samples", "save"};

/* Each returns false if the text is not a value of the option. */
typedef struct option_spec option_spec;
typedef bool value_reader(const option_spec *spec, const char *text, void *field, options *all);

struct option_spec {
    const char *name;
    const char *value; /* as the help shows it; null for a switch */
    uint32_t commands;
    value_reader *read;
    size_t field;
    const char *help;
    double least, most; /* of a number; for a choice, `least` is the first one's value */
};

/* Reads `count` numbers within the option's bounds, and nothing else. */
static bool read_numbers(const option_spec *spec, const char *text, char separator, double *numbers,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        /* strtod would take the "0x" of a size as hexadecimal. */
        numbers[i] = separator == 'x' ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? separator : '\0') ||
            !(numbers[i] >= spec->least && numbers[i] <= spec->most))
            return false;
        text = end + 1;
    }
    return true;
}

#define READER(name) \
    static bool name(const option_spec *spec, const char *text, void *field, options *all)
#define UNUSED_ARGUMENTS (void)spec, (void)text, (void)field, (void)all

READER(read_switch) {
    UNUSED_ARGUMENTS;
    *(bool *)field = true;
    return true;
}

READER(read_text) {
    UNUSED_ARGUMENTS;
    *(const char **)field = text;
    return *text;
}

READER(read_folder) {
    UNUSED_ARGUMENTS;
    if (all->asset_count == MAX_ASSET_FOLDERS)
        return false;
    all->assets[all->asset_count++] = text;
    return *text;
}

READER(read_shader) {
    UNUSED_ARGUMENTS;
    if (all->shader_count == MAX_SHADER_SOURCES)
        return false;
    all->shaders[all->shader_count++] = text;
    return has_extension(text, ".glsl");
}

READER(read_whole) {
    UNUSED_ARGUMENTS;
    double number;
    if (!read_numbers(spec, text, '\0', &number, 1) || number != floor(number))
        return false;
    *(uint32_t *)field = (uint32_t)number;
    return true;
}

READER(read_samples) {
    const uint32_t *count = field;
    if (!read_whole(spec, text, field, all))
        return false;
    if (!all->has_pipeline && *count > 1)
        all->settings.pipeline = LN_PIPELINE_FORWARD;
    return !(*count & (*count - 1));
}

READER(read_real) {
    UNUSED_ARGUMENTS;
    double number;
    if (!read_numbers(spec, text, '\0', &number, 1))
        return false;
    *(float *)field = (float)number;
    return true;
}

READER(read_time) {
    all->has_time = true;
    return read_numbers(spec, text, '\0', field, 1);
}

READER(read_point) {
    double xyz[3];
    if (!read_numbers(spec, text, ',', xyz, 3))
        return false;
    *(ln_vec3 *)field = (ln_vec3){(float)xyz[0], (float)xyz[1], (float)xyz[2]};
    *(field == &all->eye ? &all->has_eye : &all->has_look_at) = true;
    return true;
}

READER(read_color) {
    UNUSED_ARGUMENTS;
    double rgb[3];
    if (!read_numbers(spec, text, ',', rgb, 3))
        return false;
    *(ln_color *)field = (ln_color){(float)rgb[0], (float)rgb[1], (float)rgb[2], 1};
    return true;
}

READER(read_size) {
    UNUSED_ARGUMENTS;
    double size[2];
    if (!read_numbers(spec, text, 'x', size, 2))
        return false;
    all->width = (uint32_t)size[0];
    all->height = (uint32_t)size[1];
    return true;
}

/* The choices in `value` are in the order of their enum. */
READER(read_choice) {
    UNUSED_ARGUMENTS;
    int number = (int)spec->least;
    for (const char *choice = spec->value; *choice; number++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(text, choice, length) == 0) {
            memcpy(field, &number, sizeof number);
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

READER(read_pipeline) {
    all->has_pipeline = true;
    return read_choice(spec, text, field, all);
}

#define AT(member) offsetof(options, member)
#define FAR 1e12

/* clang-format off */
static const option_spec specs[] = {
    {"backend", "NAME|PATH", ANY, read_text, AT(backend), "default: $LANTERN_BACKEND, or the best available", 0, 0},
    {"adapter", "N", DRAWING | SAMPLES, read_whole, AT(adapter), "as `lantern backends` numbers them", 0, 255},
    {"validate", NULL, DRAWING | SAMPLES, read_switch, AT(validate), "check RHI and native calls; a message fails the run", 0, 0},
    {"capture", "FILE", VIEW | RENDER | BENCH | SAMPLES, read_text, AT(capture), "record the RHI calls for lantern-replay", 0, 0},
    {"assets", "DIR", SCENE | SAVE, read_folder, 0, "a scene may use the files in it, and a map searches it; repeatable", 0, 0},
    {"env", "FILE.hdr", SCENE | SAVE, read_text, AT(environment), "image-based light and sky, in place of the default lights", 0, 0},
    {"materials", "FILE.lmat", SCENE | SAVE, read_text, AT(materials), "a script that changes the scene's materials, by name", 0, 0},
    {"shader", "FILE.glsl", VIEW, read_shader, 0, "window: compile it to FILE.lsp, and again on each edit; repeatable", 0, 0},
    {"renderer-shaders", "DIR", VIEW, read_text, AT(renderer_shaders), "window: take up edits to this copy of Lantern's shaders/", 0, 0},
    {"start", "NAME", SCENE, read_text, AT(start), "a player start or a camera; bench: `all` tries each", 0, 0},
    {"eye", "X,Y,Z", SCENE, read_point, AT(eye), "+Y is up; write a negative one as --eye=-1,2,3", -FAR, FAR},
    {"look-at", "X,Y,Z", SCENE, read_point, AT(look_at), "what the eye faces", -FAR, FAR},
    {"fov", "DEGREES", SCENE, read_real, AT(fov_degrees), "the vertical angle of view", 0.01, 179},
    {"time", "SECONDS", SCENE | SAMPLES, read_time, AT(time), "the moment shown; a model plays its first clip", 0, 1e9},
    {"clip", "NAME", SCENE, read_text, AT(clip), "the animation to play", 0, 0},
    {"seed", "N", SCENE, read_whole, AT(seed), "for flicker and particles", 0, UINT32_MAX},
    {"no-lantern", NULL, SCENE, read_switch, AT(no_lantern), "put away the player's lantern", 0, 0},
    {"size", "WxH", SCENE | SAMPLES, read_size, 0, "default 1280x720", 1, RHI_MAX_TEXTURE_EXTENT},
    {"pipeline", "forward|deferred", SCENE | SAMPLES, read_pipeline, AT(settings.pipeline), "default deferred, or forward for samples and with --msaa above 1", 0, 0},
    {"gbuffer", "raster|compute", SCENE | SAMPLES, read_choice, AT(settings.gbuffer), "how deferred fills it; default compute, or raster on a software or integrated adapter", LN_GBUFFER_RASTER, 0},
    {"msaa", "N", SCENE | SAMPLES, read_samples, AT(settings.msaa), "a power of two; default 4, and 1 turns anti-aliasing off", 1, 16},
    {"anisotropy", "N", SCENE | SAMPLES, read_whole, AT(settings.anisotropy), "default 8, or 1 on a software adapter", 1, 16},
    {"threads", "N", SCENE | SAMPLES, read_whole, AT(settings.thread_count), "that record a frame; default 3, or 1 on a software adapter or under 4 processors", 1, 4},
    {"tonemap", "none|aces|uncharted2|reinhard", SCENE | SAMPLES, read_choice, AT(settings.tonemap), "default aces, or none for a map", LN_TONEMAP_NONE, 0},
    {"exposure", "X", SCENE | SAMPLES, read_real, AT(settings.exposure), "multiplies the light", 1e-9, 1e9},
    {"bloom", "SHARE", SCENE | SAMPLES, read_real, AT(settings.bloom), "of light that the lens scatters, such as 0.04", 0, 1},
    {"no-bloom", NULL, SCENE | SAMPLES, read_switch, AT(settings.no_bloom), "nor glow", 0, 0},
    {"no-ssao", NULL, SCENE | SAMPLES, read_switch, AT(settings.no_occlusion), "no screen-space ambient occlusion", 0, 0},
    {"no-shadows", NULL, SCENE | SAMPLES, read_switch, AT(settings.no_shadows), "no shadow maps", 0, 0},
    {"debug", "albedo|normals|depth|lights|shadows|occlusion", SCENE | SAMPLES, read_choice, AT(settings.debug_view), "show that instead", LN_DEBUG_ALBEDO, 0},
    {"wireframe", "over|alone|xray", SCENE | SAMPLES, read_choice, AT(settings.wireframe.mode), "edges over the picture, alone, or with the hidden ones", LN_WIREFRAME_OVER, 0},
    {"wire-width", "PIXELS", SCENE | SAMPLES, read_real, AT(settings.wireframe.width), "default 1.5", 0.01, 64},
    {"wire-color", "R,G,B", SCENE | SAMPLES, read_color, AT(settings.wireframe.color), "as shown; default amber", 0, 1},
    {"inspector", "off|view|timing|picture|lights|materials|animation", VIEW | RENDER | DIFF, read_choice, AT(inspector), "the page that is open; default view in a window, else off", INSPECTOR_OFF, 0},
    {"present", "vsync|mailbox|immediate", VIEW | SAMPLES, read_choice, AT(present_mode), "window: default vsync", 0, 0},
    {"output", "FILE", RENDER | BENCH | SAMPLES | SAVE, read_text, AT(output), "render, save: where to; bench: its last frame; also -o", 0, 0},
    {"terminal", NULL, RENDER | SAMPLES, read_switch, AT(terminal), "render: print the picture in colour", 0, 0},
    {"force", NULL, SAVE, read_switch, AT(force), "save: replace the file if it exists", 0, 0},
    {"reference-images", NULL, SAVE, read_switch, AT(reference_images), "save: store image files' paths, not their pixels", 0, 0},
    {"backends", "A,B,C", DIFF, read_text, AT(backends), "diff: default all that draw", 0, 0},
    {"report", "DIR", DIFF, read_text, AT(report), "diff: write the pictures and index.html there", 0, 0},
    {"list", "FILE.json", DIFF, read_text, AT(list), "diff: compare each case of the list", 0, 0},
    {"sample", "NAME", DIFF, read_text, AT(sample), "diff: compare a sample in place of a scene", 0, 0},
    {"list", NULL, SAMPLES, read_switch, AT(lists_samples), "samples: name and describe each", 0, 0},
    {"root", "DIR", DIFF, read_text, AT(root), "diff: where the list's scenes are; default beside it", 0, 0},
    {"accept", NULL, DIFF, read_switch, AT(accept), "diff: store the list's references anew", 0, 0},
    {"no-references", NULL, DIFF, read_switch, AT(no_references), "diff: compare the list's backends only", 0, 0},
    {"frames", "N", VIEW | DIFF | BENCH | SAMPLES, read_whole, AT(frames), "diff: compare the last of N, default 5; bench: default 100; window: quit after that many", 1, 1e6},
    {"trace", "FILE.json", BENCH, read_text, AT(trace), "bench: write a trace for Perfetto or Chrome", 0, 0},
    {"lights", "N", BENCH, read_whole, AT(lights), "bench: add moving point lights", 0, 1e6},
    {"instances", "N", BENCH, read_whole, AT(instances), "bench: add cubes, 1% of them moving", 0, 2e6},
    {"json", NULL, INFO | DIFF | BENCH | BACKENDS | SAMPLES, read_switch, AT(json), "print the result as JSON", 0, 0},
    {"help", NULL, ANY, read_switch, AT(help), "this text; also -h", 0, 0},
    {"version", NULL, ANY, read_switch, AT(version), "Lantern's version", 0, 0},
};
/* clang-format on */

void options_print_help(FILE *stream) {
    fputs("usage: lantern [SCENE]                   fly through it in a window\n"
          "       lantern render [SCENE] -o FILE.png\n"
          "       lantern info [SCENE]              what it holds and lacks; needs no GPU\n"
          "       lantern diff [SCENE]              compare the backends' pictures of it\n"
          "       lantern diff A.png B.png\n"
          "       lantern bench [SCENE]             time its frames and passes\n"
          "       lantern samples [NAME | --list]   browse the samples; -o FILE.png draws one\n"
          "       lantern save [SCENE] -o FILE.lscene\n"
          "       lantern backends                  each backend and adapter\n\n"
          "SCENE is a .map, .gltf, .glb, .obj, .dae or .lscene file. Default: the demo level.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        enum {
            HELP_COLUMN = 24
        };
        int used =
            fprintf(stream, "  --%s %s", specs[i].name, specs[i].value ? specs[i].value : "");
        if (used >= HELP_COLUMN) {
            fputc('\n', stream);
            used = 0;
        }
        fprintf(stream, "%*s%s\n", HELP_COLUMN - used, "", specs[i].help);
    }
    fputs("\nExit status: 0 success, 1 a failed comparison or check, 2 bad usage or input,\n"
          "3 backend unavailable or device lost.\n",
          stream);
}

_Static_assert(COUNT_OF(specs) <= MAX_OPTIONS, "raise MAX_OPTIONS");

const char *option_name(size_t index) {
    return index < COUNT_OF(specs) ? specs[index].name : NULL;
}

bool option_takes_value(size_t index) {
    return specs[index].value != NULL;
}

/* Of two with one name, the one that the command takes. */
static const option_spec *find_spec(command wanted, const char *name) {
    const option_spec *spec = NULL;
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        if (strcmp(specs[i].name, name) == 0 && (!spec || specs[i].commands & 1U << wanted))
            spec = &specs[i];
    return spec;
}

status options_set(options *target, const char *source, const char *name, const char *value) {
    const option_spec *spec = find_spec(target->command, name);
    if (!spec)
        return fail(STATUS_BAD_INPUT, "%s%s is not an option; see lantern --help", source, name);
    if (!(spec->commands & 1U << target->command))
        return fail(STATUS_BAD_INPUT, "%s%s is not an option of `lantern %s`; see lantern --help",
                    source, name, target->command ? command_names[target->command] : "[SCENE]");
    if (!spec->value != !value)
        return fail(STATUS_BAD_INPUT, "%s%s takes %s", source, name,
                    spec->value ? spec->value : "no value");
    if (spec->read(spec, value, (char *)target + spec->field, target))
        return STATUS_OK;
    if (spec->most > 0 && spec->most < FAR)
        return fail(STATUS_BAD_INPUT, "%s%s takes %s from %g to %.10g (%s), not \"%s\"", source,
                    name, spec->value, spec->least, spec->most, spec->help, value);
    return fail(STATUS_BAD_INPUT, "%s%s takes %s, not \"%s\"", source, name, spec->value, value);
}

status options_switch(options *target, const char *source, const char *name, bool is_on) {
    TRY(options_set(target, source, name, NULL));
    *(bool *)((char *)target + find_spec(target->command, name)->field) = is_on;
    return STATUS_OK;
}

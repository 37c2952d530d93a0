#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: lantern-shaderc INPUT... -o OUTPUT [options]\n"
    "\n"
    "Compiles one program, in GLSL, HLSL or SPIR-V, into a package for every backend.\n"
    "Give a file for each stage (a.vert a.frag, or a.comp; a further .hlsl or .spv gives the\n"
    "language), or one file that holds them all. If INPUT is a package, its targets are renewed,\n"
    "or with --target it keeps them and gains that one.\n"
    "\n"
    "  -o FILE                the package; a C header if FILE ends in .h\n"
    "  -I FOLDER              search FOLDER for includes, after the including file's own\n"
    "  -D NAME[=VALUE]        define a macro\n"
    "  --vertex FILE, --fragment FILE, --compute FILE\n"
    "                         a stage's file, where its name does not tell the stage\n"
    "  --entry [STAGE=]NAME   the entry point, of one stage or of all; default: main\n"
    "  --language LANGUAGE    glsl or hlsl, where a file's name does not tell\n"
    "  --constant NAME=VALUE  the default of a specialisation constant, by its name or id\n"
    "  --dynamic-offset NAME  that block takes an offset when its group is set\n"
    "  --name SYMBOL          the header's array; default: the first INPUT's stem and _package\n"
    "  --depfile FILE         write the files read, as a Make rule\n"
    "  --without TARGET       leave out spirv, dxil, console or dxbc\n"
    "  --with TARGET          dxil: fail if there is no DXC. dxbc: add shader model 5.1 from\n"
    "                         vkd3d's compiler, which gets ordinary code wrong\n"
    "  --target NAME=COMMAND  add a target by running COMMAND for each stage. It reads any of\n"
    "                         {spirv} {hlsl} {glsl} {reflection} {stage} and writes {output}\n"
    "  --dxc PROGRAM          Microsoft's compiler; default: $LANTERN_DXC, the path, the SDKs\n"
    "  --dxc-option OPTION    pass OPTION to it when it reads your HLSL\n"
    "  --time-limit SECONDS   for each step; default: 120\n"
    "  --print WHAT           print hlsl, glsl or reflection; -o is then optional\n"
    "  --help, --version\n";

const char *stage_name(rhi_stage stage) {
    static const char *const names[RHI_STAGE_COUNT] = {"vertex", "fragment", "compute"};
    return names[stage];
}

/* Takes "-Ivalue", "--name=value", or the value from the next argument. */
static bool take(char ***cursor, const char *name, const char **value) {
    const char *argument = **cursor;
    if (!starts_with(argument, name))
        return false;
    const char *rest = argument + strlen(name);
    bool is_long = name[1] == '-';
    if (*rest && is_long && *rest != '=')
        return false;
    *value = *rest ? rest + is_long : *++*cursor;
    if (!*value)
        fail("%s needs a value; see --help", name);
    return true;
}

static void check_choice(const char *option, const char *value, const char *choices) {
    if (value && (!find_word(choices, value) || value[identifier_length(value)]))
        fail("%s takes one of %s, not \"%s\"", option, choices, value);
}

static void set_entry(options *parsed, const char *value) {
    const char **entry = &parsed->entry, *name = value;
    for (rhi_stage stage = 0; stage < RHI_STAGE_COUNT; stage++) {
        if (starts_with(value, format_text("%s=", stage_name(stage)))) {
            entry = &parsed->stage_entries[stage];
            name = strchr(value, '=') + 1;
        }
    }
    if (!*name || strchr(name, '='))
        fail("--entry takes NAME, vertex=NAME, fragment=NAME or compute=NAME, not \"%s\"", value);
    *entry = name;
}

static bool take_option(char ***cursor, options *parsed) {
    const struct {
        const char *name, **value;
        string_list *list;
    } known[] = {
        {"-o", .value = &parsed->output},
        {"-I", .list = &parsed->include_folders},
        {"-D", .list = &parsed->defines},
        {"--vertex", .value = &parsed->stage_inputs[RHI_STAGE_VERTEX]},
        {"--fragment", .value = &parsed->stage_inputs[RHI_STAGE_FRAGMENT]},
        {"--compute", .value = &parsed->stage_inputs[RHI_STAGE_COMPUTE]},
        {"--language", .value = &parsed->language},
        {"--constant", .list = &parsed->constants},
        {"--dynamic-offset", .list = &parsed->dynamic_blocks},
        {"--name", .value = &parsed->symbol},
        {"--depfile", .value = &parsed->depfile},
        {"--without", .list = &parsed->left_out},
        {"--with", .list = &parsed->asked_for},
        {"--target", .list = &parsed->external_targets},
        {"--dxc", .value = &parsed->dxc},
        {"--dxc-option", .list = &parsed->dxc_options},
        {"--print", .value = &parsed->print},
    };
    const char *value;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!take(cursor, known[i].name, &value))
            continue;
        if (known[i].list)
            list_add(known[i].list, value);
        else
            *known[i].value = value;
        return true;
    }
    if (take(cursor, "--entry", &value)) {
        set_entry(parsed, value);
    } else if (take(cursor, "--time-limit", &value)) {
        char *end;
        unsigned long seconds = strtoul(value, &end, 10);
        if (*end || !seconds || seconds > 86400)
            fail("--time-limit takes 1 to 86400 seconds, not \"%s\"", value);
        parsed->time_limit = (unsigned)seconds;
    } else {
        return false;
    }
    return true;
}

static void check_options(const options *parsed) {
    bool has_input = parsed->inputs.count > 0;
    for (rhi_stage stage = 0; stage < RHI_STAGE_COUNT; stage++)
        has_input |= parsed->stage_inputs[stage] != NULL;
    if (!has_input || (!parsed->output && !parsed->print))
        fail("give an input file and -o OUTPUT; see --help");
    check_choice("--language", parsed->language, "glsl, hlsl");
    check_choice("--print", parsed->print, "hlsl, glsl, reflection");
    for (size_t i = 0; i < parsed->left_out.count; i++)
        check_choice("--without", parsed->left_out.items[i], "spirv, dxil, console, dxbc");
    for (size_t i = 0; i < parsed->asked_for.count; i++)
        check_choice("--with", parsed->asked_for.items[i], "spirv, dxil, console, dxbc");
    for (size_t i = 0; i < parsed->defines.count; i++) {
        const char *define = parsed->defines.items[i];
        if (!identifier_length(define) || strpbrk(define, "\r\n"))
            fail("-D takes NAME or NAME=VALUE, not \"%s\"", define);
    }
}

options parse_options(char **arguments) {
    options parsed = {.time_limit = 120};
    for (char **argument = arguments; *argument; argument++) {
        if (!strcmp(*argument, "--help") || !strcmp(*argument, "-h")) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (!strcmp(*argument, "--version")) {
            puts("lantern-shaderc " LANTERN_VERSION);
            exit(EXIT_SUCCESS);
        } else if (**argument != '-') {
            list_add(&parsed.inputs, *argument);
        } else if (!take_option(&argument, &parsed)) {
            fail("unexpected argument \"%s\"; see --help", *argument);
        }
    }
    check_options(&parsed);
    return parsed;
}

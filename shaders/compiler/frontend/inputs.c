/* Which file holds which stage, and in which language. */
#include "frontend/frontend.h"
#include "process.h"
#include "spirv/tools.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct input {
    const char *path;
    rhi_bytes contents;
    shader_language language;
    rhi_stage named_stage; /* RHI_STAGE_COUNT if its name gives none */
    bool has_stage_pragma;
} input;

static const SpvExecutionModel models[RHI_STAGE_COUNT] = {
    SpvExecutionModelVertex, SpvExecutionModelFragment, SpvExecutionModelGLCompute,
    SpvExecutionModelTaskEXT, SpvExecutionModelMeshEXT};

void note_file(shader_program *program, const char *path) {
    if (!list_has(program->files, path))
        list_add(&program->files, path);
}

/* Whether the last or the last but one of the name's extensions is among `choices`. */
static bool has_extension(const char *path, const char *choices) {
    char *name = format_text("%s", path);
    for (int i = 0; i < 2; i++) {
        char *dot = strrchr(name, '.');
        if (!dot || strpbrk(dot, "/\\"))
            return false;
        for (char *at = dot; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        if (strstr(choices, format_text("%s ", dot)))
            return true;
        *dot = 0;
    }
    return false;
}

static input open_input(shader_program *program, const char *path) {
    static const char *const extensions[RHI_STAGE_COUNT] = {
        ".vert .vs ", ".frag .fs .ps ", ".comp .cs ", ".task .as ", ".mesh .ms "};
    input file = {path, read_file(path), .named_stage = RHI_STAGE_COUNT};
    if (!file.contents.data)
        fail("cannot read %s: %s", path, strerror(errno));
    note_file(program, path);
    program->path = program->path ? program->path : path;
    const char *language = program->given->language;
    if (has_extension(path, ".spv ") || starts_with(file.contents.data, "\x03\x02\x23\x07"))
        file.language = LANGUAGE_SPIRV;
    else if (language ? !strcmp(language, "hlsl") : has_extension(path, ".hlsl .fx "))
        file.language = LANGUAGE_HLSL;
    for (rhi_stage stage = 0; stage < RHI_STAGE_COUNT; stage++)
        if (has_extension(path, extensions[stage]))
            file.named_stage = stage;
    if (has_extension(path, ".geom .tesc .tese .rgen .rmiss .rchit .rahit .rint .rcall "))
        fail_at(path, "the RHI has vertex, fragment, compute, task and mesh stages, and no other");
    return file;
}

/* SPIRV-Tools refuses a source language that is newer than itself, such as Slang. */
static rhi_bytes without_source_language(rhi_bytes code) {
    enum {
        HEADER_WORDS = 5
    };
    uint32_t *words = copy_bytes(code.data, code.size);
    size_t count = code.size / sizeof *words;
    for (size_t i = HEADER_WORDS; i + 1 < count && words[i] >> SpvWordCountShift;
         i += words[i] >> SpvWordCountShift)
        if ((words[i] & SpvOpCodeMask) == SpvOpSource)
            words[i + 1] = SpvSourceLanguageUnknown;
    return (rhi_bytes){words, code.size};
}

/* Vulkan's own rules are checked later, since older compilers break some that are mended here. */
/* What `glslang -gV` and `dxc -fspv-debug` add. SPIRV-Tools' own pass crashes on it, and its
 * validator refuses some of it. Returns whether there was any. */
static bool remove_debug_information(spirv_module *module) {
    bool found = false;
    EACH_INSTRUCTION (import, module, IMPORTS) {
        const char *name = (const char *)import->operands;
        if (!starts_with(name, "NonSemantic.") && !strstr(name, "DebugInfo"))
            continue;
        for (spirv_section section = GLOBALS; section <= FUNCTIONS; section++) {
            EACH_INSTRUCTION (at, module, section) {
                if (at->op == SpvOpExtInst && at->operands[0] == import->result)
                    spirv_remove(module, at);
            }
        }
        spirv_remove(module, import);
        found = true;
    }
    return found;
}

static spirv_module *parse_spirv(const char *path, rhi_bytes code) {
    begin_step(path, "SPIRV-Tools");
    code = without_source_language(code);
    const char *problem = code.size % sizeof(uint32_t) ? "it ends within a word"
                                                       : spirv_find_fault(code, SPIRV_RULES_CORE);
    const char *unreadable;
    spirv_module *module = spirv_parse(code, &unreadable);
    if (!module)
        problem = problem ? problem : unreadable;
    else if (remove_debug_information(module) && problem && code.size % sizeof(uint32_t) == 0)
        problem = spirv_find_fault(spirv_write(module, true), SPIRV_RULES_CORE);
    if (problem)
        fail_at(path, "this is not valid SPIR-V: %s", problem);
    return module;
}

static uint32_t stages_of_module(const input *file) {
    uint32_t stages = 0;
    const spirv_module *module = parse_spirv(file->path, file->contents);
    EACH_INSTRUCTION (entry, module, ENTRY_POINTS) {
        for (rhi_stage stage = 0; stage < RHI_STAGE_COUNT; stage++)
            stages |= (uint32_t)(entry->operands[0] == models[stage]) << stage;
    }
    if (!stages)
        fail_at(file->path, "it has no vertex, fragment, compute, task or mesh entry point");
    return stages;
}

/* A bit for each. */
static uint32_t stages_of(shader_program *program, input *file, bool is_alone) {
    const char *log = NULL;
    uint32_t stages = is_alone && file->language == LANGUAGE_GLSL
                          ? find_stage_pragma(program, file->path, file->contents, &log)
                          : 0;
    file->has_stage_pragma = stages != 0;
    if (!stages && file->named_stage != RHI_STAGE_COUNT)
        stages = 1u << file->named_stage;
    for (rhi_stage stage = 0, end = stages || !is_alone ? 0 : RHI_STAGE_COUNT; stage < end; stage++)
        stages |= (uint32_t)(program->given->stage_entries[stage] != NULL) << stage;
    if (!stages && file->language == LANGUAGE_SPIRV)
        stages = stages_of_module(file);
    if (stages)
        return stages;
    if (log)
        say("%s", log);
    fail_at(file->path,
            "which stage is this? End its name in .vert, .frag or .comp, give it with --vertex, "
            "--fragment or --compute, or %s",
            file->language == LANGUAGE_GLSL
                ? "write `#pragma stages vertex fragment` in it"
                : "name its entry points with --entry vertex=NAME --entry fragment=NAME, or "
                  "--entry compute=NAME");
}

/* Without a name it is `main`, or else the only one of its stage. */
static const instruction *choose_entry_point(const shader_stage *stage) {
    spirv_module *module = stage->module;
    const char *wanted = stage->language == LANGUAGE_SPIRV ? stage->entry : NULL;
    const instruction *chosen = NULL, *last = NULL;
    string_list names = {0};
    EACH_INSTRUCTION (entry, module, ENTRY_POINTS) {
        if (entry->operands[0] != models[stage->kind])
            continue;
        last = entry;
        list_add(&names, (const char *)(entry->operands + 2));
        if (!strcmp(names.items[names.count - 1], wanted ? wanted : "main"))
            chosen = entry;
    }
    if (!last)
        fail_at(stage->path, "it has no %s entry point", stage_name(stage->kind));
    if (!chosen && (wanted || names.count > 1))
        fail_at(stage->path,
                "it has no %s entry point named `%s`; name one with --entry, such as `%s`",
                stage_name(stage->kind), wanted ? wanted : "main", names.items[0]);
    return chosen ? chosen : last;
}

static bool lists_variable(const instruction *entry, uint32_t variable) {
    for (uint32_t i = 0; i < entry->count; i++)
        if (entry->is_id[i] && entry->operands[i] == variable)
            return true;
    return false;
}

static void keep_one_entry_point(const shader_stage *stage) {
    spirv_module *module = stage->module;
    const instruction *chosen = choose_entry_point(stage);
    EACH_INSTRUCTION (entry, module, ENTRY_POINTS) {
        spirv_remove(module, entry);
    }
    spirv_append(module, ENTRY_POINTS, SpvOpEntryPoint, 0, 0,
                 spirv_with_text(WORDS(chosen->operands[0], chosen->operands[1]), "main"));
    EACH_INSTRUCTION (mode, module, EXECUTION_MODES) {
        if (mode->operands[0] != chosen->operands[1])
            spirv_remove(module, mode);
    }
    spirv_optimize(module, (const char *[]){"--strip-nonsemantic", "--flatten-decorations",
                                            "--eliminate-dead-functions", NULL});
    EACH_INSTRUCTION (at, module, GLOBALS) {
        if ((spirv_is_variable(at, SpvStorageClassInput) ||
             spirv_is_variable(at, SpvStorageClassOutput)) &&
            !spirv_is_used(module, at->result) && !lists_variable(chosen, at->result))
            spirv_remove(module, at);
    }
    spirv_refresh(module);
}

static void compile_stage(shader_program *program, shader_stage *stage, const input *file) {
    if (file->language == LANGUAGE_SPIRV) {
        stage->module = parse_spirv(file->path, file->contents);
    } else {
        rhi_bytes code = file->language == LANGUAGE_HLSL
                             ? compile_hlsl(program, stage)
                             : compile_glsl(program, stage, file->contents, file->has_stage_pragma);
        const char *problem;
        stage->module = parse_compiled_code(program->given, stage, code, &problem);
        if (!stage->module)
            fail_at(file->path, "SPIRV-Tools cannot read what this compiles to: %s", problem);
        remove_debug_information(stage->module);
    }
    keep_one_entry_point(stage);
}

static void assign(shader_program *program, input files[RHI_STAGE_COUNT], rhi_stage kind,
                   input file) {
    const options *given = program->given;
    if (files[kind].path)
        fail("both %s and %s give the %s stage; a package holds one program", files[kind].path,
             file.path, stage_name(kind));
    files[kind] = file;
    program->stages[kind] = (shader_stage){
        .kind = kind,
        .path = file.path,
        .language = file.language,
        .entry = given->stage_entries[kind] ? given->stage_entries[kind] : given->entry,
        .preprocessed = "",
    };
    program->package.info.has_stage[kind] = true;
}

static void read_package(shader_program *program, const input *file) {
    load_package(program, file->contents);
    for (rhi_stage kind = 0; kind < RHI_STAGE_COUNT; kind++) {
        if (!program->package.info.has_stage[kind])
            continue;
        shader_stage *stage = &program->stages[kind];
        *stage = (shader_stage){kind, file->path, LANGUAGE_SPIRV, .preprocessed = "",
                                .module = parse_spirv(file->path, program->package.code[kind])};
        keep_one_entry_point(stage);
    }
}

const char *stage_set_problem(uint32_t stages) {
    bool has_vertex = stages >> RHI_STAGE_VERTEX & 1, has_mesh = stages >> RHI_STAGE_MESH & 1;
    if (stages >> RHI_STAGE_COMPUTE & 1 && stages != 1u << RHI_STAGE_COMPUTE)
        return "a compute stage needs a package of its own; in a file of several stages, choose "
               "with --entry STAGE=NAME";
    if (has_vertex && has_mesh)
        return "a mesh stage takes the place of a vertex stage; give one of them";
    if (stages >> RHI_STAGE_TASK & 1 && !has_mesh)
        return "a task stage needs its mesh stage; give both files";
    if (stages == 1u << RHI_STAGE_FRAGMENT)
        return "a fragment stage needs its vertex stage or its mesh stage; give both files";
    return NULL;
}

void read_inputs(shader_program *program) {
    const options *given = program->given;
    input files[RHI_STAGE_COUNT] = {0};
    bool is_alone = given->inputs.count == 1;
    for (rhi_stage kind = 0; kind < RHI_STAGE_COUNT; kind++) {
        if (given->stage_inputs[kind]) {
            assign(program, files, kind, open_input(program, given->stage_inputs[kind]));
            is_alone = false;
        }
    }
    for (size_t i = 0; i < given->inputs.count; i++) {
        input file = open_input(program, given->inputs.items[i]);
        if (starts_with(file.contents.data, RHI_PACKAGE_MAGIC)) {
            if (!is_alone)
                fail_at(file.path, "a package must be the only input");
            read_package(program, &file);
            return;
        }
        uint32_t stages = stages_of(program, &file, is_alone);
        for (rhi_stage kind = 0; kind < RHI_STAGE_COUNT; kind++)
            if (stages >> kind & 1)
                assign(program, files, kind, file);
    }
    uint32_t stages = 0;
    const char *blamed = NULL;
    EACH_STAGE (stage, program) {
        stages |= 1u << stage->kind;
        blamed = stage->path;
    }
    if (stage_set_problem(stages))
        fail_at(blamed, "%s", stage_set_problem(stages));
    EACH_STAGE (stage, program) {
        compile_stage(program, stage, &files[stage->kind]);
    }
}

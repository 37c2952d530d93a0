#include "glslang.h"

#include <cstring>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#if __has_include(<glslang/SPIRV/GlslangToSpv.h>)
#include <glslang/SPIRV/GlslangToSpv.h>
#else
#include <SPIRV/GlslangToSpv.h> // where it is in glslang's own tree
#endif

namespace {

constexpr int default_version = 460;
constexpr auto vulkan_rules = EShMessages(EShMsgSpvRules | EShMsgVulkanRules);

class includer : public glslang::TShader::Includer {
  public:
    explicit includer(const glsl_input *given) : input(given) {
    }

    IncludeResult *includeLocal(const char *, const char *, size_t) override {
        return nullptr; // glslang then asks includeSystem, so both spellings search alike
    }

    IncludeResult *includeSystem(const char *name, const char *from, size_t depth) override {
        glsl_file found = input->include(input->user, name, from, depth);
        const char *text = found.path ? found.text : "cannot find the include";
        return new IncludeResult(found.path ? found.path : "", text, strlen(text), nullptr);
    }

    void releaseInclude(IncludeResult *result) override {
        delete result;
    }

  private:
    const glsl_input *input;
};

// glslang folds `mat2[1][2](mat2[2](a, b))` as if it made one matrix of another, and loses b.
class misfolded_finder : public glslang::TIntermTraverser {
  public:
    const glslang::TIntermTyped *found = nullptr;

    void visitConstantUnion(glslang::TIntermConstantUnion *node) override {
        check(node);
    }

    void visitSymbol(glslang::TIntermSymbol *node) override {
        if (!node->getConstArray().empty())
            check(node);
    }

  private:
    void check(const glslang::TIntermTyped *node) {
        auto is_misfolded = [](const glslang::TType *type) {
            bool has_one = false;
            for (int i = 0;
                 type->isMatrix() && type->isArray() && i < type->getArraySizes()->getNumDims();
                 i++) {
                if (type->getArraySizes()->getDimSize(i) == 1)
                    has_one = true;
                else if (has_one)
                    return true;
            }
            return false;
        };
        if (!found && node->getType().contains(is_misfolded))
            found = node;
    }
};

// glslang gives a length to an array that a stage indexes only by constants, or not at all. That
// would turn a bindless table into ordinary bindings.
class table_keeper : public glslang::TIntermTraverser {
  public:
    void visitSymbol(glslang::TIntermSymbol *symbol) override {
        glslang::TType &type = symbol->getWritableType();
        bool is_resource = type.getBasicType() == glslang::EbtSampler ||
                           (type.getBasicType() == glslang::EbtBlock &&
                            type.getQualifier().storage == glslang::EvqBuffer);
        if (is_resource && type.isUnsizedArray())
            type.setArrayVariablyIndexed();
    }
};

void keep_tables(glslang::TIntermediate &tree) {
    table_keeper keeper;
    if (tree.getTreeRoot() && tree.getRequestedExtensions().count("GL_EXT_nonuniform_qualifier"))
        tree.getTreeRoot()->traverse(&keeper);
}

EShLanguage start(rhi_stage stage) {
    static const bool started = glslang::InitializeProcess();
    if (!started)
        fail("glslang cannot start");
    static const EShLanguage languages[RHI_STAGE_COUNT] = {
        EShLangVertex, EShLangFragment, EShLangCompute, EShLangTask, EShLangMesh};
    return languages[stage];
}

void set_up(glslang::TShader &shader, const glsl_input *input) {
    shader.setStringsWithLengthsAndNames(&input->file.text, nullptr, &input->file.path, 1);
    shader.setPreamble(input->preamble);
    shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, input->needs_spirv_1_4 ? glslang::EShTargetSpv_1_4
                                                                      : glslang::EShTargetSpv_1_3);
    shader.setAutoMapBindings(true); // lets a resource go without a number, which it gets later
}

} // namespace

const char *glsl_preprocess(const glsl_input *input, bool *succeeded, const char **log) {
    glslang::TShader shader(start(input->stage));
    set_up(shader, input);
    includer files(input);
    std::string text;
    *succeeded = shader.preprocess(GetDefaultResources(), default_version, ENoProfile, false, false,
                                   EShMessages(vulkan_rules | EShMsgCascadingErrors), &text, files);
    *log = format_text("%s", shader.getInfoLog());
    return format_text("%s", text.c_str());
}

rhi_bytes glsl_to_spirv(const glsl_input *input, const char **log) {
    glslang::TShader shader(start(input->stage));
    set_up(shader, input);
    includer files(input);
    glslang::TProgram program;
    program.addShader(&shader);
    bool parsed = shader.parse(GetDefaultResources(), default_version, false, vulkan_rules, files);
    if (parsed)
        keep_tables(*shader.getIntermediate());
    bool linked = parsed && program.link(vulkan_rules);
    *log = format_text("%s%s", shader.getInfoLog(), program.getInfoLog());
    if (!linked)
        return {};
    glslang::TIntermediate &tree = *program.getIntermediate(shader.getStage());
    misfolded_finder finder;
    tree.getTreeRoot()->traverse(&finder);
    if (finder.found) {
        const glslang::TSourceLoc &at = finder.found->getLoc();
        const glslang::TIntermSymbol *symbol = finder.found->getAsSymbolNode();
        fail_at(at.line ? format_text("%s:%d", at.getFilenameStr(), at.line) : input->file.path,
                "glslang gives wrong values to %s, which has an array of one array of matrices; "
                "leave out the [1]",
                symbol ? format_text("`%s`", symbol->getName().c_str()) : "this constant");
    }
    tree.setSourceFile(input->file.path);
    glslang::SpvOptions options;
    options.generateDebugInfo = true;
    std::vector<unsigned> words;
    glslang::GlslangToSpv(tree, words, &options);
    size_t size = words.size() * sizeof(unsigned);
    return {copy_bytes(words.data(), size), size};
}

bool glsl_suits_opengl(rhi_stage stage, const char *text, const char **log) {
    glslang::TShader shader(start(stage));
    shader.setStrings(&text, 1);
    bool parsed = shader.parse(GetDefaultResources(), default_version, false, EShMsgDefault);
    *log = format_text("%s", shader.getInfoLog());
    return parsed;
}

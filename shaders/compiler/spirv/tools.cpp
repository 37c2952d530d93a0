#include "spirv/tools.h"

#include <spirv-tools/optimizer.hpp>

namespace {

constexpr spv_target_env environment = SPV_ENV_VULKAN_1_3;

spvtools::MessageConsumer keep_first_error(std::string &error) {
    return [&error](spv_message_level_t level, const char *, const spv_position_t &,
                    const char *text) {
        if (level <= SPV_MSG_ERROR && error.empty())
            error.assign(text).erase(error.find_last_not_of(" \n") + 1);
    };
}

const uint32_t *words_of(rhi_bytes code) {
    return static_cast<const uint32_t *>(code.data);
}

} // namespace

const char *spirv_find_fault(rhi_bytes code, spirv_rules rules) {
    std::string error;
    spvtools::SpirvTools tools(rules == SPIRV_RULES_CORE ? SPV_ENV_UNIVERSAL_1_6 : environment);
    tools.SetMessageConsumer(keep_first_error(error));
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(rules != SPIRV_RULES_VULKAN);
    options.SetSkipBlockLayout(rules == SPIRV_RULES_CORE);
    options.SetAllowLocalSizeId(true);
    bool is_valid = tools.Validate(words_of(code), code.size / sizeof(uint32_t), options);
    return is_valid ? nullptr : format_text("%s", error.c_str());
}

rhi_bytes spirv_run_passes(rhi_bytes code, const char *const *flags) {
    std::string error;
    spvtools::Optimizer optimizer(environment);
    optimizer.SetMessageConsumer(keep_first_error(error));
    for (const char *const *flag = flags; *flag; flag++)
        optimizer.RegisterPassFromFlag(*flag);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> result;
    if (!optimizer.Run(words_of(code), code.size / sizeof(uint32_t), &result, options) ||
        !error.empty())
        fail("SPIRV-Tools fails in %s: %s", *flags, error.c_str());
    size_t size = result.size() * sizeof(uint32_t);
    return {copy_bytes(result.data(), size), size};
}

const char *spirv_capability_name(uint32_t capability) {
    const std::vector<uint32_t> module = {0x07230203, 0x10000, 0, 1, 0, 0x00020011, capability};
    std::string text;
    spvtools::SpirvTools(environment).Disassemble(module, &text);
    size_t start = text.find(' ') + 1;
    return format_text("%s", text.substr(start, text.find('\n') - start).c_str());
}

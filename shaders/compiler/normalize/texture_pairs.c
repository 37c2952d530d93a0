#include "normalize/normalize.h"
#include "spirv/images.h"

#include <string.h>

static uint8_t number_of(const spirv_module *module, uint32_t variable, SpvDecoration decoration) {
    return variable ? (uint8_t)spirv_decoration_or(module, variable, WHOLE, decoration, 0) : 0;
}

bool find_texture_pair(const spirv_module *module, const instruction *at, rhi_texture_pair *pair) {
    image_source source =
        is_image_operation(at) ? find_image_source(module, at) : (image_source){0};
    const instruction *type = source.texture ? spirv_pointee(module, source.texture) : NULL;
    if (!type || type->op != SpvOpTypeImage || type->operands[IMAGE_SAMPLING] == SAMPLING_STORAGE ||
        type->operands[IMAGE_DIM] == SpvDimBuffer)
        return false;
    /* A table's sampler has no binding to list. */
    if (source.sampler && is_table_variable(module, spirv_get(module, source.sampler)))
        source.sampler = 0;
    *pair = (rhi_texture_pair){
        .texture_group = number_of(module, source.texture, SpvDecorationDescriptorSet),
        .texture_binding = number_of(module, source.texture, SpvDecorationBinding),
        .sampler_group = number_of(module, source.sampler, SpvDecorationDescriptorSet),
        .sampler_binding = number_of(module, source.sampler, SpvDecorationBinding),
        .has_sampler = source.sampler != 0,
        .compares = source.sampler && compares_depth(at),
    };
    return true;
}

bool is_within_one_binding(const rhi_layout *layout, rhi_texture_pair pair) {
    return layout->groups[pair.texture_group][pair.texture_binding].type ==
               RHI_BINDING_SAMPLED_TEXTURE &&
           (!pair.has_sampler || (pair.texture_group == pair.sampler_group &&
                                  pair.texture_binding == pair.sampler_binding));
}

uint32_t index_of_pair(const rhi_shader_info *info, rhi_texture_pair pair) {
    uint32_t index = 0;
    for (; index < info->texture_pair_count; index++) {
        const rhi_texture_pair *listed = &info->texture_pairs[index];
        bool has_texture = listed->texture_group == pair.texture_group &&
                           listed->texture_binding == pair.texture_binding;
        if (pair.has_sampler ? !memcmp(listed, &pair, sizeof pair)
                             : has_texture && !listed->compares)
            break;
    }
    return index;
}

static void add_pair(shader_program *program, const shader_stage *stage, const instruction *at,
                     rhi_texture_pair pair) {
    rhi_shader_info *info = &program->package.info;
    rhi_layout *layout = &program->package.layout;
    if (is_within_one_binding(layout, pair)) {
        layout->groups[pair.texture_group][pair.texture_binding].flags |=
            pair.compares ? RHI_BINDING_FLAG_SHADOW : 0;
        return;
    }
    if (index_of_pair(info, pair) < info->texture_pair_count)
        return;
    if (info->texture_pair_count == RHI_MAX_TEXTURE_PAIRS)
        fail_at(place_of_instruction(stage, at),
                "it combines textures and samplers in more ways than RHI_MAX_TEXTURE_PAIRS (%d)",
                RHI_MAX_TEXTURE_PAIRS);
    info->texture_pairs[info->texture_pair_count++] = pair;
    info->features |= RHI_FEATURE_SEPARATE_SAMPLERS;
}

void reflect_texture_pairs(shader_program *program) {
    /* Fetches come second, since they can do with any pair that has their texture. */
    for (int turn = 0; turn < 2; turn++) {
        EACH_STAGE (stage, program) {
            EACH_INSTRUCTION (at, stage->module, FUNCTIONS) {
                rhi_texture_pair pair;
                if (find_texture_pair(stage->module, at, &pair) && pair.has_sampler == (turn == 0))
                    add_pair(program, stage, at, pair);
            }
        }
    }
}

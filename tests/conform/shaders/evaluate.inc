// What the evaluate_ programs share; see cases/evaluation.h. The subject defines
// `uvec4 evaluate(uint i)`, for i below COUNT.
#if defined(SEPARATE_ARRAYS) || defined(STORED_ARRAYS)
#extension GL_EXT_nonuniform_qualifier : require
#elif defined(LOOPS)
#extension GL_EXT_control_flow_attributes : require
#elif defined(FETCHES)
#extension GL_EXT_samplerless_texture_functions : require
#elif defined(BITS_16)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_16bit_storage : require
#elif defined(INT64)
#extension GL_ARB_gpu_shader_int64 : require
#elif defined(QUADS)
#extension GL_KHR_shader_subgroup_quad : require
#elif defined(REDUCTIONS) || defined(EXCHANGES)
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#endif

#define COUNT 16u
#define MOST_RUNS 8u

#ifdef COMPUTE
layout(local_size_x = 16) in;
#endif

#if defined(BLOCKS_BY_STAGE) && defined(FRAGMENT)
layout(push_constant) uniform Tail { layout(offset = 4) uint salt; };
#else
layout(push_constant) uniform Run { uint run, salt; };
#endif

#include "subjects_language.inc"
#include "subjects_number.inc"
#include "subjects_resource.inc"

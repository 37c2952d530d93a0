/* A backend that wraps another and plants one porting fault in it, to show that tools catch it. */
#ifndef FAULTS_H
#define FAULTS_H

#include <rhi/backend.h>

/* X(name, the mistake) */
#define FAULTS(X)                                                                                \
    X(none, "no fault")                                                                          \
    X(small_limits, "reports a texture limit below the portable one")                            \
    X(early_fence, "reports work as done once it is submitted")                                  \
    X(no_queue_waits, "drops the waits between queues")                                          \
    X(no_same_state_barriers, "drops barriers that do not change the state")                     \
    X(no_buffer_barriers, "drops barriers on buffers, as if only textures had any")              \
    X(copy_in_words, "rounds the size of a buffer copy up to 4 bytes")                           \
    X(least_row_pitch, "ignores the row pitch of a copy into a texture")                         \
    X(tight_slices, "ignores the rows between the slices of a copy into a texture")              \
    X(size_without_mips, "leaves the mips out of a texture's size")                              \
    X(no_srgb, "takes sRGB formats for UNORM ones")                                              \
    X(bgra_as_rgba, "takes BGRA formats for RGBA ones")                                          \
    X(clear_in_bgra, "swaps red and blue in clear colours")                                      \
    X(always_clear, "clears targets that should be kept")                                        \
    X(no_stencil_clear_value, "clears stencil to 0 whatever the value")                          \
    X(viewport_from_bottom, "measures the viewport from the bottom")                             \
    X(scissor_from_bottom, "measures the scissor from the bottom")                               \
    X(bottom_edges_inside, "fills bottom edges in place of top ones")                            \
    X(front_face_flipped, "has the other winding as front")                                      \
    X(no_first_instance, "drops the first instance of a draw")                                   \
    X(no_base_vertex, "drops the base vertex of an indexed draw")                                \
    X(no_index_offset, "ignores the index buffer's offset")                                      \
    X(stride_of_first_slot, "gives every vertex buffer the stride of slot 0")                    \
    X(no_push_offset, "writes push constants at offset 0")                                       \
    X(no_binding_offset, "ignores the offset of a bound buffer")                                 \
    X(dynamic_offsets_reversed, "takes dynamic offsets in the wrong order")                      \
    X(view_from_first_mip, "starts sampled views at mip 0")                                      \
    X(view_from_first_layer, "starts every view at layer 0")                                     \
    X(mirror_repeats, "repeats where it should mirror")                                          \
    X(filters_swapped, "swaps the minifying and the magnifying filter")                          \
    X(one_border_color, "has only the transparent border")                                       \
    X(no_lod_bias, "ignores a sampler's LOD bias")                                               \
    X(shadow_compare_reversed, "compares the texel with the reference, not the other way round") \
    X(less_is_less_equal, "passes equal depths under LESS")                                      \
    X(depth_bias_negated, "biases depth the wrong way")                                          \
    X(no_bias_clamp, "ignores the clamp on depth bias")                                          \
    X(stencil_faces_swapped, "swaps the front and the back stencil state")                       \
    X(stencil_always_wraps, "wraps stencil increments that should clamp")                        \
    X(subtract_reversed, "swaps the operands of a subtracting blend")                            \
    X(one_blend_state, "gives every target the blend state of the first")                        \
    X(no_alpha_to_coverage, "ignores alpha to coverage")                                         \
    X(one_indirect_draw, "makes only the first of several indirect draws")                       \
    X(no_indirect_count, "ignores the count buffer")                                             \
    X(frequency_as_period, "reports the timestamps' frequency as their period")                  \
    X(resolve_at_start, "ignores the offset that queries are resolved to")                       \
    X(leaked_views, "never destroys a view")                                                     \
    X(unorm_swapchain, "ignores the wish for an sRGB swapchain")                                 \
    X(crash_on_volumes, "crashes when it is given a 3D texture")                                 \
    X(hang_on_indirect_dispatch, "never returns from an indirect dispatch")

#define FAULT_ENUMERATOR(name, mistake) FAULT_##name,
typedef enum fault {
    FAULTS(FAULT_ENUMERATOR) FAULT_COUNT
} fault;

/* FAULT_COUNT if there is none of that name. */
fault fault_find(const char *name);

/* A table for rhi_device_desc.backend_table; rhi_backend_get_table supplies `inner`. A table's
 * functions carry no pointer of their own, so a process has one wrapper: destroy its devices before
 * asking for another. Devices on unwrapped backends are not affected. */
const rhi_backend *fault_wrap(const rhi_backend *inner, fault planted);

#endif

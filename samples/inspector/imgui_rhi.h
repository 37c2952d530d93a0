/* Dear ImGui's renderer back end for the RHI. It needs nothing else of Lantern's: copy
 * imgui_rhi.h, .cpp and .glsl. As with ImGui's own back ends, it works on the current context.
 *
 *     imgui_rhi_init(device, swapchain_info.format);
 *     ...
 *     ImGui::Render();
 *     rhi_cmd_begin_pass(list, &pass);
 *     imgui_rhi_draw(list, ImGui::GetDrawData());
 *     rhi_cmd_end_pass(list);
 */
#ifndef IMGUI_RHI_H
#define IMGUI_RHI_H

#include <imgui.h>
#include <rhi/rhi.h>

/* Uploads the font atlas, so add fonts first. The format and the sample count are those of the
 * passes that it will draw in, which have one colour target and no depth. */
rhi_result imgui_rhi_init(rhi_device *device, rhi_format format, uint32_t sample_count = 1);

/* Init may follow, on this device or another; the context keeps its state. */
void imgui_rhi_shutdown();

/* Inside a pass of the draw data's size. It never waits, however many frames are in flight. */
rhi_result imgui_rhi_draw(rhi_list *list, const ImDrawData *data);

/* For ImGui::Image: a 2D texture that is in SHADER_READ when it is drawn. */
inline ImTextureID imgui_rhi_texture_id(rhi_texture texture) {
    return reinterpret_cast<ImTextureID>(static_cast<uintptr_t>(texture.id));
}

#endif

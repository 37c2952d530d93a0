#include "imgui_rhi.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "imgui_rhi.glsl.h"

namespace {

struct back_end {
    rhi_device *device;
    bool target_is_srgb;
    rhi_shader shader;
    rhi_pipeline pipeline;
    rhi_sampler sampler;
    rhi_texture font;
    rhi_bind_group font_group;
};

/* One frame's vertices, followed by its indices. */
struct geometry {
    rhi_buffer buffer;
    uint64_t index_offset;
};

back_end *current() {
    return static_cast<back_end *>(ImGui::GetIO().BackendRendererUserData);
}

rhi_result create_group(const back_end &self, rhi_texture texture, rhi_bind_group *group) {
    rhi_bind_group_desc desc{};
    desc.label = "imgui image";
    desc.shader = self.shader;
    desc.bindings[0].texture = texture;
    desc.bindings[0].sampler = self.sampler;
    return rhi_bind_group_create(self.device, &desc, group);
}

rhi_result create_pipeline(back_end &self, rhi_format format, uint32_t sample_count) {
    rhi_shader_desc shader{"imgui", RHI_BYTES(imgui_rhi_package)};
    if (rhi_result result = rhi_shader_create(self.device, &shader, &self.shader))
        return result;
    rhi_graphics_pipeline_desc desc{};
    desc.label = "imgui";
    desc.shader = self.shader;
    desc.attributes[0] = {RHI_FORMAT_RG32_FLOAT, offsetof(ImDrawVert, pos), 0};
    desc.attributes[1] = {RHI_FORMAT_RG32_FLOAT, offsetof(ImDrawVert, uv), 0};
    desc.attributes[2] = {RHI_FORMAT_RGBA8_UNORM, offsetof(ImDrawVert, col), 0};
    desc.vertex_buffers[0].stride = sizeof(ImDrawVert);
    desc.colors[0].format = format;
    desc.colors[0].color = {RHI_FACTOR_SOURCE_ALPHA, RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA,
                            RHI_BLEND_ADD};
    desc.colors[0].alpha = {RHI_FACTOR_ONE, RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA, RHI_BLEND_ADD};
    desc.sample_count = sample_count;
    return rhi_graphics_pipeline_create(self.device, &desc, &self.pipeline);
}

rhi_result create_font(back_end &self) {
    rhi_sampler_desc sampler{};
    sampler.label = "imgui";
    sampler.address_u = sampler.address_v = RHI_ADDRESS_CLAMP;
    if (rhi_result result = rhi_sampler_create(self.device, &sampler, &self.sampler))
        return result;

    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    unsigned char *pixels;
    int width, height;
    atlas->GetTexDataAsRGBA32(&pixels, &width, &height);
    rhi_texture_desc desc{};
    desc.label = "imgui font";
    desc.width = static_cast<uint32_t>(width);
    desc.height = static_cast<uint32_t>(height);
    desc.data = {pixels, size_t{4} * desc.width * desc.height};
    if (rhi_result result = rhi_texture_create(self.device, &desc, &self.font))
        return result;
    atlas->SetTexID(imgui_rhi_texture_id(self.font));
    return create_group(self, self.font, &self.font_group);
}

rhi_result upload(const back_end &self, const ImDrawData &data, geometry *uploaded) {
    uploaded->index_offset = static_cast<size_t>(data.TotalVtxCount) * sizeof(ImDrawVert);
    rhi_buffer_desc desc{};
    desc.label = "imgui geometry";
    desc.size =
        uploaded->index_offset + static_cast<size_t>(data.TotalIdxCount) * sizeof(ImDrawIdx);
    desc.usage = RHI_BUFFER_VERTEX | RHI_BUFFER_INDEX;
    desc.memory = RHI_MEMORY_UPLOAD;
    if (rhi_result result = rhi_buffer_create(self.device, &desc, &uploaded->buffer))
        return result;
    auto *vertices = static_cast<char *>(rhi_buffer_get_mapping(self.device, uploaded->buffer));
    char *indices = vertices + uploaded->index_offset;
    auto append = [](char *&to, const auto &items) {
        if (!items.empty())
            std::memcpy(to, items.Data, static_cast<size_t>(items.size_in_bytes()));
        to += items.size_in_bytes();
    };
    for (int i = 0; i < data.CmdListsCount; i++) {
        append(vertices, data.CmdLists[i]->VtxBuffer);
        append(indices, data.CmdLists[i]->IdxBuffer);
    }
    return RHI_OK;
}

ImVec2 size_in_pixels(const ImDrawData &data) {
    return {data.DisplaySize.x * data.FramebufferScale.x,
            data.DisplaySize.y * data.FramebufferScale.y};
}

void set_state(const back_end &self, rhi_list *list, const ImDrawData &data, geometry from) {
    ImVec2 scale = {2 / data.DisplaySize.x, -2 / data.DisplaySize.y};
    struct {
        ImVec2 scale, offset;
        uint32_t target_is_srgb;
    } constants = {scale,
                   {-1 - data.DisplayPos.x * scale.x, 1 - data.DisplayPos.y * scale.y},
                   self.target_is_srgb};
    rhi_cmd_set_pipeline(list, self.pipeline);
    rhi_cmd_push_constants(list, 0, &constants, sizeof constants);
    rhi_cmd_set_vertex_buffer(list, 0, from.buffer, 0);
    rhi_cmd_set_index_buffer(list, from.buffer, from.index_offset,
                             sizeof(ImDrawIdx) == 2 ? RHI_INDEX_UINT16 : RHI_INDEX_UINT32);
}

/* Returns false if nothing is left to draw in. */
bool set_scissor(rhi_list *list, const ImDrawData &data, ImVec4 clip) {
    ImVec2 size = size_in_pixels(data);
    auto column = [&](float x) {
        return static_cast<uint32_t>(
            std::clamp((x - data.DisplayPos.x) * data.FramebufferScale.x, 0.0F, size.x));
    };
    auto row = [&](float y) {
        return static_cast<uint32_t>(
            std::clamp((y - data.DisplayPos.y) * data.FramebufferScale.y, 0.0F, size.y));
    };
    uint32_t left = column(clip.x), top = row(clip.y), right = column(clip.z), bottom = row(clip.w);
    if (right <= left || bottom <= top)
        return false;
    rhi_rect scissor = {left, top, right - left, bottom - top};
    rhi_cmd_set_scissor(list, &scissor);
    return true;
}

rhi_result draw_command(const back_end &self, rhi_list *list, const ImDrawCmd &command,
                        uint32_t first_index, int first_vertex) {
    rhi_texture texture = {static_cast<uint32_t>(reinterpret_cast<uintptr_t>(command.GetTexID()))};
    rhi_bind_group image_group{};
    if (texture.id != self.font.id)
        if (rhi_result result = create_group(self, texture, &image_group))
            return result;
    rhi_cmd_set_bind_group(list, image_group.id ? image_group : self.font_group, nullptr, 0);
    rhi_cmd_draw_indexed(list, command.ElemCount, 1, first_index + command.IdxOffset,
                         first_vertex + static_cast<int>(command.VtxOffset), 0);
    rhi_bind_group_destroy(self.device, image_group);
    return RHI_OK;
}

rhi_result draw_lists(const back_end &self, rhi_list *list, const ImDrawData &data, geometry from) {
    set_state(self, list, data, from);
    uint32_t first_index = 0;
    int first_vertex = 0;
    for (int i = 0; i < data.CmdListsCount; i++) {
        const ImDrawList *commands = data.CmdLists[i];
        for (const ImDrawCmd &command : commands->CmdBuffer) {
            if (command.UserCallback == ImDrawCallback_ResetRenderState)
                set_state(self, list, data, from);
            else if (command.UserCallback)
                command.UserCallback(commands, &command);
            else if (command.ElemCount && set_scissor(list, data, command.ClipRect))
                if (rhi_result result =
                        draw_command(self, list, command, first_index, first_vertex))
                    return result;
        }
        first_index += static_cast<uint32_t>(commands->IdxBuffer.Size);
        first_vertex += commands->VtxBuffer.Size;
    }
    return RHI_OK;
}

} // namespace

rhi_result imgui_rhi_init(rhi_device *device, rhi_format format, uint32_t sample_count) {
    auto *self = new (std::nothrow) back_end{};
    if (!self)
        return RHI_ERROR_OUT_OF_MEMORY;
    self->device = device;
    self->target_is_srgb = rhi_format_without_srgb(format) != format;
    ImGuiIO &io = ImGui::GetIO();
    io.BackendRendererUserData = self;
    io.BackendRendererName = "imgui_rhi";
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    rhi_result result = create_pipeline(*self, format, sample_count);
    if (result == RHI_OK)
        result = create_font(*self);
    if (result != RHI_OK)
        imgui_rhi_shutdown();
    return result;
}

void imgui_rhi_shutdown() {
    back_end *self = current();
    if (!self)
        return;
    rhi_bind_group_destroy(self->device, self->font_group);
    rhi_texture_destroy(self->device, self->font);
    rhi_sampler_destroy(self->device, self->sampler);
    rhi_pipeline_destroy(self->device, self->pipeline);
    rhi_shader_destroy(self->device, self->shader);
    delete self;
    ImGuiIO &io = ImGui::GetIO();
    io.Fonts->SetTexID(nullptr);
    io.BackendRendererUserData = nullptr;
    io.BackendRendererName = nullptr;
}

rhi_result imgui_rhi_draw(rhi_list *list, const ImDrawData *data) {
    ImVec2 size = size_in_pixels(*data);
    if (!data->TotalIdxCount || !(size.x >= 1 && size.y >= 1))
        return RHI_OK;
    const back_end &self = *current();
    geometry uploaded{};
    rhi_result result = upload(self, *data, &uploaded);
    if (result == RHI_OK)
        result = draw_lists(self, list, *data, uploaded);
    /* The RHI keeps it until the list has finished, and then reuses its memory. */
    rhi_buffer_destroy(self.device, uploaded.buffer);
    return result;
}

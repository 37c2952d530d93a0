/* Passes, as bound targets with clears, discards and resolves at their ends. */
#include "internal.h"

static void discard_view(rhi_be_list *list, const rhi_be_view *view) {
    rhi_d3d12_discard(list, view->desc.texture, &view->desc.range);
}

static void load_depth(rhi_be_list *list, const rhi_be_depth_target *depth) {
    if (depth->load == RHI_LOAD_DISCARD && depth->stencil_load == RHI_LOAD_DISCARD)
        discard_view(list, depth->view);
    D3D12_CLEAR_FLAGS planes = depth->load == RHI_LOAD_CLEAR ? D3D12_CLEAR_FLAG_DEPTH : 0;
    if (depth->stencil_load == RHI_LOAD_CLEAR && rhi_format_has_stencil(depth->view->desc.format))
        planes |= D3D12_CLEAR_FLAG_STENCIL;
    if (!planes)
        return;
    ID3D12GraphicsCommandList_ClearDepthStencilView(list->native, depth->view->target, planes,
                                                    depth->clear_depth, depth->clear_stencil, 0,
                                                    NULL);
}

void rhi_d3d12_cmd_begin_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    /* To lavapipe a dispatch's push is one for draws too; see rhi_d3d12_cmd_query. */
    if (ON_VKD3D && list->device->is_lavapipe && list->layout)
        rhi_d3d12_list_split(list);
    list->pass = *desc;
    rhi_d3d12_reset_bindings(list, true);
    D3D12_CPU_DESCRIPTOR_HANDLE colors[RHI_MAX_COLOR_TARGETS] = {0};
    for (uint32_t i = 0; i < desc->color_count; i++) {
        const rhi_be_color_target *color = &desc->colors[i];
        colors[i] = color->view->target;
        if (color->load == RHI_LOAD_CLEAR)
            rhi_d3d12_clear_color(list, color);
        else if (color->load == RHI_LOAD_DISCARD)
            discard_view(list, color->view);
    }

    const D3D12_CPU_DESCRIPTOR_HANDLE *depth = NULL;
    if (desc->depth.view && desc->depth.read_only) {
        depth = &desc->depth.view->read_only_target;
    } else if (desc->depth.view) {
        depth = &desc->depth.view->target;
        load_depth(list, &desc->depth);
    }
    ID3D12GraphicsCommandList_OMSetRenderTargets(list->native, desc->color_count, colors, FALSE,
                                                 depth);
    list->unordered_writes |=
        D3D12_RESOURCE_STATE_RENDER_TARGET | D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
}

static UINT view_subresource(const rhi_be_view *view) {
    const rhi_texture_range *range = &view->desc.range;
    return subresource_index(view->desc.texture, range->first_mip, range->first_layer);
}

static void transition_one(rhi_be_list *list, ID3D12Resource *resource, UINT subresource,
                           D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    D3D12_RESOURCE_BARRIER barrier = transition(resource, subresource, before, after);
    ID3D12GraphicsCommandList_ResourceBarrier(list->native, 1, &barrier);
}

static ID3D12Resource *get_resolve_stage(rhi_be_list *list, rhi_be_view *view) {
    rhi_mutex_lock(&list->device->lock);
    if (!view->resolve_stage) {
        D3D12_RESOURCE_DESC desc = rhi_d3d12_describe_image(rhi_d3d12_format(view->desc.format),
                                                            list->pass.width, list->pass.height);
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
        rhi_result result =
            rhi_d3d12_create_committed(list->device, "sRGB resolve", &desc, D3D12_HEAP_TYPE_DEFAULT,
                                       D3D12_RESOURCE_STATE_RESOLVE_DEST, &view->resolve_stage);
        if (result != RHI_OK)
            list->failure = result;
    }
    ID3D12Resource *stage = view->resolve_stage;
    rhi_mutex_unlock(&list->device->lock);
    return stage;
}

/* A resolve averages in linear light only between sRGB resources. DXGI's back buffers and storage
 * textures are sRGB only through their views, so they receive a copy of such a resolve. */
static void resolve_through_stage(rhi_be_list *list, const rhi_be_view *source, rhi_be_view *dest) {
    ID3D12Resource *stage = get_resolve_stage(list, dest);
    if (!stage)
        return;
    ID3D12GraphicsCommandList_ResolveSubresource(
        list->native, stage, 0, source->desc.texture->native, view_subresource(source),
        rhi_d3d12_format(dest->desc.format));
    transition_one(list, stage, 0, D3D12_RESOURCE_STATE_RESOLVE_DEST,
                   D3D12_RESOURCE_STATE_COPY_SOURCE);
    D3D12_TEXTURE_COPY_LOCATION from = {.pResource = stage};
    D3D12_TEXTURE_COPY_LOCATION to = {.pResource = dest->desc.texture->native,
                                      .SubresourceIndex = view_subresource(dest)};
    ID3D12GraphicsCommandList_CopyTextureRegion(list->native, &to, 0, 0, 0, &from, NULL);
    transition_one(list, stage, 0, D3D12_RESOURCE_STATE_COPY_SOURCE,
                   D3D12_RESOURCE_STATE_RESOLVE_DEST);
}

static void resolve(rhi_be_list *list, const rhi_be_view *source, rhi_be_view *dest) {
    ID3D12Resource *from = source->desc.texture->native, *to = dest->desc.texture->native;
    UINT from_index = view_subresource(source), to_index = view_subresource(dest);
    DXGI_FORMAT format = rhi_d3d12_format(dest->desc.format);
    bool direct = dest->desc.texture->storage_format == format;
    const D3D12_RESOURCE_STATES target = D3D12_RESOURCE_STATE_RENDER_TARGET;
    const D3D12_RESOURCE_STATES reading = D3D12_RESOURCE_STATE_RESOLVE_SOURCE;
    D3D12_RESOURCE_STATES writing =
        direct ? D3D12_RESOURCE_STATE_RESOLVE_DEST : D3D12_RESOURCE_STATE_COPY_DEST;

    /* A resolve on lavapipe 22 overruns an array if over 32 textures are bound, and vkd3d takes two
     * bindings for each. Only the end of a command buffer unbinds them. */
    if (ON_VKD3D && list->device->is_lavapipe)
        rhi_d3d12_list_split(list);

    list->unordered_writes |= D3D12_RESOURCE_STATE_COPY_DEST;
    D3D12_RESOURCE_BARRIER before[] = {transition(from, from_index, target, reading),
                                       transition(to, to_index, target, writing)};
    ID3D12GraphicsCommandList_ResourceBarrier(list->native, 2, before);
    if (direct)
        ID3D12GraphicsCommandList_ResolveSubresource(list->native, to, to_index, from, from_index,
                                                     format);
    else
        resolve_through_stage(list, source, dest);
    D3D12_RESOURCE_BARRIER after[] = {transition(from, from_index, reading, target),
                                      transition(to, to_index, writing, target)};
    ID3D12GraphicsCommandList_ResourceBarrier(list->native, 2, after);
}

void rhi_d3d12_cmd_end_pass(rhi_be_list *list) {
    const rhi_be_pass_desc *pass = &list->pass;
    for (uint32_t i = 0; i < pass->color_count; i++) {
        const rhi_be_color_target *color = &pass->colors[i];
        if (color->resolve)
            resolve(list, color->view, color->resolve);
        if (color->store == RHI_STORE_DISCARD)
            discard_view(list, color->view);
    }
    if (pass->depth.view && pass->depth.store == RHI_STORE_DISCARD &&
        pass->depth.stencil_store == RHI_STORE_DISCARD)
        discard_view(list, pass->depth.view);
    rhi_d3d12_reset_bindings(list, false);
}

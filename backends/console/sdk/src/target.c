// Render targets: framebuffers, clears, discards and resolves.
#include "gpu.h"

// The first layer of a view's first mip, of which no texel is sure to be written.
static const csim_box first_layer = {.depth = 1};

static csim_box whole_layer(const image_descriptor *view) {
    return (csim_box){.width = mip_extent(view->width, view->first_mip),
                      .height = mip_extent(view->height, view->first_mip),
                      .depth = 1};
}

static void attach(gpu_state *gpu, GLuint framebuffer, GLenum attachment, surface_view *view) {
    const image_descriptor *at = &view->descriptor;
    bool is_twin = at->format != at->image_format;
    GLuint texture = is_twin ? csim_gpu_view_texture(gpu, view) : view->surface->texture;
    uint32_t mip = is_twin ? 0 : at->first_mip;
    bool is_layered = is_twin ? at->type != CSIM_IMAGE_2D : at->is_3d || at->depth_or_layers > 1;
    if (is_layered)
        gpu->gl.NamedFramebufferTextureLayer(framebuffer, attachment, texture, mip,
                                             is_twin && !at->is_3d ? 0 : at->first_layer);
    else
        gpu->gl.NamedFramebufferTexture(framebuffer, attachment, texture, mip);
}

static void delete_framebuffer(gpu_state *gpu, host_framebuffer *framebuffer) {
    gpu->gl.DeleteFramebuffers(1, &framebuffer->name);
    *framebuffer = (host_framebuffer){0};
    gpu->bound.framebuffer = 0;
    csim_gpu_recheck(gpu);
}

static bool has_any(surface_view *const targets[TARGET_COUNT]) {
    bool any = false;
    for (uint32_t i = 0; i < TARGET_COUNT; i++)
        any |= targets[i] != NULL;
    return any;
}

GLuint csim_gpu_framebuffer(gpu_state *gpu, surface_view *const targets[TARGET_COUNT]) {
    host_framebuffer *oldest = &gpu->framebuffers[0];
    gpu->framebuffer_uses++;
    for (uint32_t i = 0; i < FRAMEBUFFER_CACHE_SIZE; i++) {
        host_framebuffer *cached = &gpu->framebuffers[i];
        if (cached->name && !memcmp(cached->targets, targets, sizeof cached->targets)) {
            cached->last_use = gpu->framebuffer_uses;
            return cached->name;
        }
        if (cached->last_use < oldest->last_use)
            oldest = cached;
    }
    if (oldest->name)
        delete_framebuffer(gpu, oldest);
    GLuint name;
    GLenum colors[CSIM_MAX_COLOR_TARGETS] = {GL_NONE};
    gpu->gl.CreateFramebuffers(1, &name);
    for (uint32_t i = 0; i < CSIM_MAX_COLOR_TARGETS; i++) {
        if (targets[i])
            attach(gpu, name, colors[i] = GL_COLOR_ATTACHMENT0 + i, targets[i]);
    }
    surface_view *depth = targets[DEPTH_TARGET];
    if (depth) {
        bool has_stencil = csim_format_features(depth->descriptor.format) & CSIM_FEATURE_STENCIL;
        attach(gpu, name, has_stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT, depth);
    }
    gpu->gl.NamedFramebufferDrawBuffers(name, CSIM_MAX_COLOR_TARGETS, colors);
    if (!has_any(targets)) {
        gpu->gl.NamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_WIDTH, CSIM_MAX_IMAGE_SIZE);
        gpu->gl.NamedFramebufferParameteri(name, GL_FRAMEBUFFER_DEFAULT_HEIGHT,
                                           CSIM_MAX_IMAGE_SIZE);
    }
    GLenum status = gpu->gl.CheckNamedFramebufferStatus(name, GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE) {
        gpu->gl.DeleteFramebuffers(1, &name);
        return csim_gpu_fault(gpu, CSIM_FAULT_HOST,
                              "the host cannot render to these targets together (status 0x%x)",
                              status);
    }
    *oldest = (host_framebuffer){.name = name, .last_use = gpu->framebuffer_uses};
    memcpy(oldest->targets, targets, sizeof oldest->targets);
    return name;
}

void csim_gpu_forget_framebuffers(gpu_state *gpu, const surface *image) {
    for (uint32_t i = 0; i < FRAMEBUFFER_CACHE_SIZE; i++) {
        host_framebuffer *cached = &gpu->framebuffers[i];
        for (uint32_t t = 0; t < TARGET_COUNT && cached->name; t++) {
            if (cached->targets[t] && cached->targets[t]->surface == image)
                delete_framebuffer(gpu, cached);
        }
    }
}

// `written` has a bit for each target. `cleared` is NULL for a draw, which also reads them all.
static bool bind_targets(gpu_state *gpu, uint32_t written, const csim_box *cleared) {
    surface_view *targets[TARGET_COUNT] = {0};
    for (uint32_t i = 0; i < TARGET_COUNT; i++) {
        const image_descriptor *descriptor = &gpu->engine->targets[i];
        if (!descriptor->address)
            continue;
        gpu_access access = {i == DEPTH_TARGET ? "the depth target" : "a colour target",
                             UNIT_TARGET, .reads = !cleared, .writes = written >> i & 1};
        targets[i] = csim_gpu_use_view(gpu, descriptor, cleared ? cleared : &first_layer, &access);
        if (!targets[i])
            return false;
        uint64_t copied_at = targets[i]->surface->copied_at;
        if (copied_at && gpu->zcull_invalidated_at <= copied_at)
            return csim_gpu_fault(gpu, CSIM_FAULT_STALE_CACHE,
                                  "the depth target was written by a copy, but CSIM_CACHE_ZCULL "
                                  "was not invalidated after that had finished");
    }
    if (!has_any(targets) && !gpu->engine->rasterizer.needs_no_target)
        return csim_gpu_fault(gpu, CSIM_FAULT_UNBOUND, "no target is bound");
    GLuint framebuffer = csim_gpu_framebuffer(gpu, targets);
    if (framebuffer && gpu->bound.framebuffer != framebuffer)
        gpu->gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, gpu->bound.framebuffer = framebuffer);
    return framebuffer;
}

uint32_t csim_engine_written_targets(const engine *state) {
    const csim_depth_state *depth = &state->depth;
    bool changes_stencil = depth->front.fail | depth->front.depth_fail | depth->front.pass |
                           depth->back.fail | depth->back.depth_fail | depth->back.pass;
    uint32_t written = (depth->depth_test && depth->depth_write) ||
                               (depth->stencil_test && depth->stencil_write_mask && changes_stencil)
                           ? 1u << DEPTH_TARGET
                           : 0;
    for (uint32_t i = 0; i < CSIM_MAX_COLOR_TARGETS; i++)
        written |= (uint32_t)((state->blend.targets[i].masked_channels & 15) != 15) << i;
    return written;
}

bool csim_gpu_prepare_targets(gpu_state *gpu) {
    gpu->engine->written_targets = csim_engine_written_targets(gpu->engine);
    return bind_targets(gpu, gpu->engine->written_targets, NULL);
}

static void clear_depth_stencil(gpu_state *gpu, const clear_command *clear) {
    const host_gl *gl = &gpu->gl;
    gpu->engine->ready &= ~(uint32_t)READY_DEPTH;
    gl->DepthMask(clear->value.depth_stencil.has_depth != 0);
    gl->StencilMask(clear->value.depth_stencil.has_stencil ? 0xff : 0);
    gl->ClearBufferfi(GL_DEPTH_STENCIL, 0, clear->value.depth_stencil.depth,
                      clear->value.depth_stencil.stencil);
}

// What a clear is sure to overwrite, which then needs no poison first.
static csim_box cleared_box(const engine *state, const clear_command *clear) {
    const image_descriptor *image = &state->targets[clear->target];
    const csim_rect *scissor = &state->scissors[0];
    csim_box whole = whole_layer(image);
    bool keeps_part = clear->target == DEPTH_TARGET &&
                      (!clear->value.depth_stencil.has_depth ||
                       (!clear->value.depth_stencil.has_stencil &&
                        csim_format_features(image->format) & CSIM_FEATURE_STENCIL));
    bool is_whole = !scissor->x && !scissor->y && scissor->width >= whole.width &&
                    scissor->height >= whole.height;
    return is_whole && !keeps_part ? whole : first_layer;
}

bool csim_gpu_clear(gpu_state *gpu, const clear_command *clear) {
    const host_gl *gl = &gpu->gl;
    engine *state = gpu->engine;
    uint32_t target = clear->target;
    if (!state->targets[target].address)
        return csim_gpu_fault(gpu, CSIM_FAULT_UNBOUND, "the target to clear is not bound");
    csim_box cleared = cleared_box(state, clear);
    state->ready &= ~(uint32_t)READY_TARGETS;
    if (!bind_targets(gpu, 1u << target, &cleared))
        return false;
    csim_gpu_apply_viewports(gpu);
    if (target == DEPTH_TARGET) {
        clear_depth_stencil(gpu, clear);
        return true;
    }
    state->ready &= ~(uint32_t)READY_BLEND;
    gl->ColorMaski(target, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gpu->host_blend.targets[target].masked_channels = 0;
    format_kind kind = csim_format_info(state->targets[target].format)->kind;
    if (kind == KIND_UINT)
        gl->ClearBufferuiv(GL_COLOR, target, clear->value.uints);
    else if (kind == KIND_SINT)
        gl->ClearBufferiv(GL_COLOR, target, clear->value.ints);
    else
        gl->ClearBufferfv(GL_COLOR, target, clear->value.floats);
    return true;
}

// An image of one layer is only marked, so that nothing is done unless it is read again.
bool csim_gpu_discard(gpu_state *gpu, const image_descriptor *descriptor) {
    static const gpu_access access = {"a discarded target", UNIT_TARGET, .writes = true};
    csim_box whole = whole_layer(descriptor);
    surface_view *view = csim_gpu_use_view(gpu, descriptor, &whole, &access);
    if (!view)
        return false;
    if (descriptor->depth_or_layers > 1)
        return csim_gpu_poison(gpu, view->surface, descriptor->first_mip, descriptor->first_layer,
                               1);
    view->surface->lost_mips |= 1u << descriptor->first_mip;
    csim_gpu_recheck(gpu);
    return true;
}

bool csim_gpu_resolve(gpu_state *gpu, const image_descriptor views[2]) {
    static const gpu_access accesses[] = {
        {"a resolve's source", UNIT_COPY, .reads = true},
        {"a resolve's destination", UNIT_COPY, .writes = true},
    };
    const format_info *format = csim_format_info(views[0].format);
    bool is_depth = format->kind == KIND_DEPTH;
    csim_box box = {.width = views[0].width, .height = views[0].height, .depth = 1};
    GLuint framebuffers[2];
    for (uint32_t i = 0; i < 2; i++) {
        surface_view *view = csim_gpu_use_view(gpu, &views[i], &box, &accesses[i]);
        surface_view *targets[TARGET_COUNT] = {0};
        targets[is_depth ? DEPTH_TARGET : 0] = view;
        framebuffers[i] = view ? csim_gpu_framebuffer(gpu, targets) : 0;
        if (!framebuffers[i])
            return false;
    }
    gpu->gl.Disable(GL_SCISSOR_TEST);
    gpu->gl.BlitNamedFramebuffer(
        framebuffers[0], framebuffers[1], 0, 0, box.width, box.height, 0, 0, box.width, box.height,
        is_depth ? GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT : GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gpu->gl.Enable(GL_SCISSOR_TEST);
    return true;
}

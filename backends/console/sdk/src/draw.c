// Draws and dispatches.
#include "gpu.h"

static const GLenum modes[] = {GL_POINTS, GL_LINES, GL_LINE_STRIP, GL_TRIANGLES, GL_TRIANGLE_STRIP};

static const gpu_access indirect_access = {"an indirect command", UNIT_OTHER, .reads = true,
                                           .order = CSIM_ORDER_FULL};

static bool bind_vertex_buffers(gpu_state *gpu) {
    static const gpu_access access = {"a vertex buffer", UNIT_OTHER, .reads = true};
    const engine *state = gpu->engine;
    for (uint32_t slots = state->used_vertex_buffers; slots;) {
        uint32_t slot = take_bit(&slots);
        csim_range bound = state->vertex_buffers[slot];
        host_range range;
        if (!bound.address)
            return csim_gpu_fault(gpu, CSIM_FAULT_UNBOUND, "vertex buffer %u is not bound", slot);
        if (!csim_gpu_use_buffer(gpu, bound.address, bound.size, &access, &range))
            return false;
        range.size = state->vertex.strides[slot];
        if (memcmp(&gpu->bound.vertex_buffers[slot], &range, sizeof range) != 0)
            gpu->gl.BindVertexBuffer(slot, range.buffer, range.offset, range.size);
        gpu->bound.vertex_buffers[slot] = range;
    }
    return true;
}

static bool use_index_buffer(gpu_state *gpu) {
    static const gpu_access access = {"the index buffer", UNIT_OTHER, .reads = true};
    engine *state = gpu->engine;
    if (state->ready & READY_INDEX_BUFFER)
        return true;
    if (!state->index_buffer.address)
        return csim_gpu_fault(gpu, CSIM_FAULT_UNBOUND, "no index buffer is bound");
    state->ready |= READY_INDEX_BUFFER;
    return csim_gpu_use_buffer(gpu, state->index_buffer.address, state->index_buffer.size, &access,
                               &state->indices);
}

static void bind_indices(gpu_state *gpu, GLuint buffer) {
    if (gpu->bound.index_buffer != buffer)
        gpu->gl.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, gpu->bound.index_buffer = buffer);
}

static void bind_arguments(gpu_state *gpu, GLuint buffer) {
    if (gpu->bound.indirect_buffer != buffer)
        gpu->gl.BindBuffer(GL_DRAW_INDIRECT_BUFFER, gpu->bound.indirect_buffer = buffer);
}

static bool prepare_draw(gpu_state *gpu, bool is_indexed) {
    engine *state = gpu->engine;
    // Targets come first: recording their writes makes everything else be checked again.
    if (!(state->ready & READY_TARGETS) && !csim_gpu_prepare_targets(gpu))
        return false;
    if (!(state->ready & READY_GRAPHICS_SHADERS) && !csim_gpu_bind_shaders(gpu, CSIM_STAGE_VERTEX))
        return false;
    if (!(state->ready & READY_VERTEX_BUFFERS) && !bind_vertex_buffers(gpu))
        return false;
    state->ready |= READY_TARGETS | READY_GRAPHICS_SHADERS | READY_VERTEX_BUFFERS;
    csim_gpu_apply_state(gpu);
    return (!is_indexed || use_index_buffer(gpu)) &&
           csim_gpu_prepare_slots(gpu, CSIM_STAGE_VERTEX) &&
           csim_gpu_prepare_slots(gpu, CSIM_STAGE_FRAGMENT) &&
           csim_gpu_record_stores(gpu, CSIM_STAGE_VERTEX) &&
           csim_gpu_record_stores(gpu, CSIM_STAGE_FRAGMENT);
}

static GLenum index_type(const engine *state) {
    return state->index_buffer.value == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
}

// The buffer from which a vertex shader takes the first vertex, or 0 if it needs none.
static GLuint first_vertex_buffer(gpu_state *gpu) {
    const host_gl *gl = &gpu->gl;
    if (!stage_program(gpu, CSIM_STAGE_VERTEX)->reads_base_vertex)
        return 0;
    if (!gpu->first_vertex_buffer) {
        const uint32_t zeros[4] = {0};
        gl->CreateBuffers(1, &gpu->first_vertex_buffer);
        gl->NamedBufferStorage(gpu->first_vertex_buffer, sizeof zeros, zeros,
                               GL_DYNAMIC_STORAGE_BIT);
        gl->BindBufferRange(GL_UNIFORM_BUFFER, HOST_FIRST_VERTEX_UNIT, gpu->first_vertex_buffer, 0,
                            sizeof zeros);
    }
    return gpu->first_vertex_buffer;
}

static void set_first_vertex(gpu_state *gpu, uint32_t first) {
    GLuint buffer = gpu->first_vertex == first ? 0 : first_vertex_buffer(gpu);
    if (!buffer)
        return;
    gpu->gl.NamedBufferSubData(buffer, 0, sizeof first, &first);
    gpu->first_vertex = first;
}

static void copy_first_vertex(gpu_state *gpu, host_range arguments) {
    GLuint buffer = first_vertex_buffer(gpu);
    if (!buffer)
        return;
    csim_gpu_fence_transfers(gpu);
    gpu->gl.CopyNamedBufferSubData(arguments.buffer, buffer,
                                   arguments.offset + offsetof(csim_draw, first_vertex), 0,
                                   sizeof(uint32_t));
    gpu->first_vertex = -1;
}

static void draw_elements(gpu_state *gpu, GLenum mode, const csim_draw_indexed *draw) {
    const engine *state = gpu->engine;
    uint64_t start =
        state->indices.offset + (uint64_t)draw->first_index * state->index_buffer.value;
    bind_indices(gpu, state->indices.buffer);
    gpu->gl.DrawElementsInstancedBaseVertexBaseInstance(
        mode, draw->index_count, index_type(state), (const void *)(uintptr_t)start,
        draw->instance_count, draw->vertex_offset, draw->first_instance);
}

bool csim_gpu_draw(gpu_state *gpu, const draw_command *draw, bool is_indexed) {
    if (!draw->plain.vertex_count || !draw->plain.instance_count)
        return true;
    if (!prepare_draw(gpu, is_indexed))
        return false;
    set_first_vertex(gpu, is_indexed ? 0 : draw->plain.first_vertex);
    if (!is_indexed && draw->plain.first_vertex > INT32_MAX) { // only indirect ones are unsigned
        bind_arguments(gpu, csim_gpu_stage(gpu, &draw->plain, sizeof draw->plain));
        gpu->gl.DrawArraysIndirect(modes[draw->topology], NULL);
        return true;
    }
    if (!is_indexed) {
        gpu->gl.DrawArraysInstancedBaseInstance(
            modes[draw->topology], draw->plain.first_vertex, draw->plain.vertex_count,
            draw->plain.instance_count, draw->plain.first_instance);
        return true;
    }
    const engine *state = gpu->engine;
    const csim_draw_indexed *indexed = &draw->indexed;
    uint64_t index_size = state->index_buffer.value, start = indexed->first_index * index_size;
    if (start + indexed->index_count * index_size > state->indices.size)
        return csim_gpu_fault(gpu, CSIM_FAULT_ADDRESS,
                              "%u indices from %u leave an index buffer of %u bytes",
                              indexed->index_count, indexed->first_index, state->indices.size);
    draw_elements(gpu, modes[draw->topology], indexed);
    return true;
}

static bool are_indices_copied(const gpu_state *gpu) {
    const csim_range *copied = &gpu->bound.copied_indices;
    return copied->address == gpu->engine->index_buffer.address &&
           copied->size >= gpu->engine->indices.size;
}

// Many meshes in one long buffer would each copy the rest of it. So a long range is copied only
// once enough draws have used it; until then their arguments are read back.
static bool should_fetch_arguments(gpu_state *gpu) {
    const uint64_t bytes_worth_a_fetch = 128 << 10;
    const engine *state = gpu->engine;
    if (!state->indices.offset || are_indices_copied(gpu))
        return false;
    if (gpu->fetched_indices != state->index_buffer.address)
        gpu->fetch_count = 0;
    gpu->fetched_indices = state->index_buffer.address;
    if (++gpu->fetch_count * bytes_worth_a_fetch < state->indices.size)
        return true;
    gpu->fetch_count = 0;
    return false;
}

// OpenGL's indirect draws count indices from the start of a buffer, so the bound range is copied
// to the start of one. The copy serves until the next barrier or flush.
static GLuint indices_from_zero(gpu_state *gpu) {
    const host_gl *gl = &gpu->gl;
    const engine *state = gpu->engine;
    host_range *copy = &gpu->index_copy;
    if (!state->indices.offset)
        return state->indices.buffer;
    if (are_indices_copied(gpu))
        return copy->buffer;
    if (!copy->buffer || copy->size < state->indices.size) {
        gl->DeleteBuffers(1, &copy->buffer);
        gl->CreateBuffers(1, &copy->buffer);
        copy->size = state->indices.size | 0xffff;
        gl->NamedBufferStorage(copy->buffer, copy->size, NULL, 0);
        gpu->bound.index_buffer = 0;
    }
    csim_gpu_fence_transfers(gpu);
    gl->CopyNamedBufferSubData(state->indices.buffer, copy->buffer, state->indices.offset, 0,
                               state->indices.size);
    gpu->bound.copied_indices = (csim_range){state->index_buffer.address, state->indices.size};
    return copy->buffer;
}

bool csim_gpu_draw_indirect(gpu_state *gpu, const address_command *draw, bool is_indexed) {
    host_range arguments;
    if (!csim_gpu_use_buffer(gpu, draw->address, draw->size, &indirect_access, &arguments) ||
        !prepare_draw(gpu, is_indexed))
        return false;
    if (is_indexed)
        set_first_vertex(gpu, 0);
    if (is_indexed && should_fetch_arguments(gpu)) {
        csim_draw_indexed fetched;
        csim_gpu_fence_transfers(gpu);
        gpu->gl.GetNamedBufferSubData(arguments.buffer, arguments.offset, sizeof fetched, &fetched);
        draw_elements(gpu, modes[draw->value], &fetched);
        return true;
    }
    bind_arguments(gpu, arguments.buffer);
    const void *offset = (const void *)(uintptr_t)arguments.offset;
    if (is_indexed) {
        bind_indices(gpu, indices_from_zero(gpu));
        gpu->gl.DrawElementsIndirect(modes[draw->value], index_type(gpu->engine), offset);
    } else {
        copy_first_vertex(gpu, arguments);
        gpu->gl.DrawArraysIndirect(modes[draw->value], offset);
    }
    return true;
}

// OpenGL 4.5 has no such draw, so the count is read back.
bool csim_gpu_draw_counted(gpu_state *gpu, const counted_command *draws) {
    host_range source;
    uint32_t count = 0;
    if (!csim_gpu_use_buffer(gpu, draws->count, sizeof count, &indirect_access, &source))
        return false;
    csim_gpu_fence_transfers(gpu);
    gpu->gl.GetNamedBufferSubData(source.buffer, source.offset, sizeof count, &count);
    address_command draw = {.address = draws->arguments,
                            .size =
                                draws->is_indexed ? sizeof(csim_draw_indexed) : sizeof(csim_draw),
                            .value = draws->topology};
    for (uint32_t i = 0; i < count && i < draws->most; i++, draw.address += draw.size) {
        if (!csim_gpu_draw_indirect(gpu, &draw, draws->is_indexed))
            return false;
    }
    return true;
}

bool csim_gpu_dispatch(gpu_state *gpu, const dispatch_command *dispatch) {
    host_range arguments = {0};
    if (dispatch->arguments &&
        !csim_gpu_use_buffer(gpu, dispatch->arguments, 12, &indirect_access, &arguments))
        return false;
    if (!dispatch->arguments &&
        !(dispatch->groups[0] && dispatch->groups[1] && dispatch->groups[2]))
        return true;
    memset(gpu->engine->stages[CSIM_STAGE_COMPUTE].checked, 0, sizeof gpu->engine->stages->checked);
    if (!csim_gpu_bind_shaders(gpu, CSIM_STAGE_COMPUTE) ||
        !csim_gpu_prepare_slots(gpu, CSIM_STAGE_COMPUTE) ||
        !csim_gpu_record_stores(gpu, CSIM_STAGE_COMPUTE))
        return false;
    // Draws share the host units that this has just rebound.
    csim_gpu_recheck(gpu);
    if (dispatch->arguments) {
        gpu->gl.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, arguments.buffer);
        gpu->gl.DispatchComputeIndirect(arguments.offset);
    } else {
        gpu->gl.DispatchCompute(dispatch->groups[0], dispatch->groups[1], dispatch->groups[2]);
    }
    return true;
}

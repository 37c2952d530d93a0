// The copy unit.
#include "gpu.h"

static const gpu_access copy_source = {"a copy's source", UNIT_COPY, .reads = true};
static const gpu_access copy_destination = {"a copy's destination", UNIT_COPY, .writes = true};

GLuint csim_gpu_stage(gpu_state *gpu, const void *data, uint32_t size) {
    const host_gl *gl = &gpu->gl;
    if (!gpu->push_stage) {
        gl->CreateBuffers(1, &gpu->push_stage);
        gl->NamedBufferStorage(gpu->push_stage, CSIM_MAX_PUSH_SIZE, NULL, GL_DYNAMIC_STORAGE_BIT);
    }
    gl->NamedBufferSubData(gpu->push_stage, 0, size, data);
    return gpu->push_stage;
}

bool csim_gpu_push_constants(gpu_state *gpu, const address_command *at, const void *data) {
    static const gpu_access access = {"a push of constants", UNIT_OTHER, .writes = true};
    host_range to;
    if (!csim_gpu_use_buffer(gpu, at->address, at->size, &access, &to))
        return false;
    const host_gl *gl = &gpu->gl;
    if (takes_direct_pushes(csim_block_at(gpu->device, at->address, at->size))) {
        gl->NamedBufferSubData(to.buffer, to.offset, to.size, data);
        return true;
    }
    gl->CopyNamedBufferSubData(csim_gpu_stage(gpu, data, to.size), to.buffer, 0, to.offset,
                               to.size);
    return true;
}

bool csim_gpu_copy_buffer(gpu_state *gpu, const copy_buffer_command *copy) {
    host_range from, to;
    if (!csim_gpu_use_buffer(gpu, copy->source, copy->size, &copy_source, &from) ||
        !csim_gpu_use_buffer(gpu, copy->destination, copy->size, &copy_destination, &to))
        return false;
    gpu->gl.CopyNamedBufferSubData(from.buffer, to.buffer, from.offset, to.offset, to.size);
    return true;
}

bool csim_gpu_fill_buffer(gpu_state *gpu, const address_command *fill) {
    host_range to;
    if (!csim_gpu_use_buffer(gpu, fill->address, fill->size, &copy_destination, &to))
        return false;
    gpu->gl.ClearNamedBufferSubData(to.buffer, GL_R32UI, to.offset, to.size, GL_RED_INTEGER,
                                    GL_UNSIGNED_INT, &fill->value);
    return true;
}

// OpenGL counts pitches in texels, and heeds them for compressed data only if told the block size.
static void set_pitches(const host_gl *gl, bool packs, const format_info *format,
                        const csim_linear_image *layout) {
    bool is_compressed = format->kind == KIND_COMPRESSED;
    uint32_t block = is_compressed ? 4 : 1;
    gl->PixelStorei(packs ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH,
                    layout->row_pitch / format->bytes * block);
    gl->PixelStorei(packs ? GL_PACK_IMAGE_HEIGHT : GL_UNPACK_IMAGE_HEIGHT,
                    layout->slice_pitch / layout->row_pitch * block);
    if (!is_compressed)
        return;
    gl->PixelStorei(packs ? GL_PACK_COMPRESSED_BLOCK_WIDTH : GL_UNPACK_COMPRESSED_BLOCK_WIDTH, 4);
    gl->PixelStorei(packs ? GL_PACK_COMPRESSED_BLOCK_HEIGHT : GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, 4);
    gl->PixelStorei(packs ? GL_PACK_COMPRESSED_BLOCK_DEPTH : GL_UNPACK_COMPRESSED_BLOCK_DEPTH, 1);
    gl->PixelStorei(packs ? GL_PACK_COMPRESSED_BLOCK_SIZE : GL_UNPACK_COMPRESSED_BLOCK_SIZE,
                    format->bytes);
}

void csim_gpu_write_texels(gpu_state *gpu, const surface *image, uint32_t mip, const csim_box *box,
                           const csim_linear_image *layout, const void *from) {
    const host_gl *gl = &gpu->gl;
    const format_info *format = csim_format_info(image->image.image_format);
    bool is_flat = image->target == GL_TEXTURE_2D;
    uint32_t size = format_blocks(format, box->width) * format_blocks(format, box->height) *
                    box->depth * format->bytes;
    set_pitches(gl, false, format, layout);
    if (format->kind == KIND_COMPRESSED && is_flat)
        gl->CompressedTextureSubImage2D(image->texture, mip, box->x, box->y, box->width,
                                        box->height, format->internal, size, from);
    else if (format->kind == KIND_COMPRESSED)
        gl->CompressedTextureSubImage3D(image->texture, mip, box->x, box->y, box->z, box->width,
                                        box->height, box->depth, format->internal, size, from);
    else if (is_flat)
        gl->TextureSubImage2D(image->texture, mip, box->x, box->y, box->width, box->height,
                              format->channels, format->type, from);
    else
        gl->TextureSubImage3D(image->texture, mip, box->x, box->y, box->z, box->width, box->height,
                              box->depth, format->channels, format->type, from);
}

void csim_gpu_read_texels(gpu_state *gpu, const surface_view *view, const csim_box *box,
                          const csim_linear_image *layout, host_range to) {
    const host_gl *gl = &gpu->gl;
    const image_descriptor *at = &view->descriptor;
    format_info format = csim_linear_format(at);
    GLuint texture = view->surface->texture;
    void *offset = (void *)(uintptr_t)to.offset;
    csim_gpu_fence_transfers(gpu);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, to.buffer);
    set_pitches(gl, true, &format, layout);
    if (format.kind == KIND_COMPRESSED)
        gl->GetCompressedTextureSubImage(texture, at->first_mip, box->x, box->y,
                                         at->first_layer + box->z, box->width, box->height,
                                         box->depth, INT32_MAX, offset);
    else
        gl->GetTextureSubImage(texture, at->first_mip, box->x, box->y, at->first_layer + box->z,
                               box->width, box->height, box->depth, format.channels, format.type,
                               INT32_MAX, offset);
}

static surface_view *use_destination(gpu_state *gpu, const image_descriptor *image,
                                     const csim_box *box) {
    surface_view *view = csim_gpu_use_view(gpu, image, box, &copy_destination);
    if (view && csim_format_info(image->format)->kind == KIND_DEPTH)
        view->surface->copied_at = gpu->clock;
    return view;
}

bool csim_gpu_copy_linear(gpu_state *gpu, const linear_copy_command *copy, bool to_image) {
    format_info format = csim_linear_format(&copy->view);
    csim_box box = copy->box;
    csim_linear_image layout = copy->linear;
    if (box.depth == 1)
        layout.slice_pitch = 0;
    uint64_t size = (uint64_t)(box.depth - 1) * layout.slice_pitch +
                    (uint64_t)(format_blocks(&format, box.height) - 1) * layout.row_pitch +
                    format_blocks(&format, box.width) * format.bytes;
    host_range buffer;
    if (!to_image) {
        surface_view *view = csim_gpu_use_view(gpu, &copy->view, &box, &copy_source);
        if (!view || !csim_gpu_use_buffer(gpu, layout.address, size, &copy_destination, &buffer))
            return false;
        csim_gpu_read_texels(gpu, view, &box, &layout, buffer);
        return true;
    }
    if (!csim_gpu_use_buffer(gpu, layout.address, size, &copy_source, &buffer))
        return false;
    surface_view *view = use_destination(gpu, &copy->view, &box);
    if (!view)
        return false;
    box.z += copy->view.first_layer;
    gpu->gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.buffer);
    csim_gpu_write_texels(gpu, view->surface, copy->view.first_mip, &box, &layout,
                          (const void *)(uintptr_t)buffer.offset);
    return true;
}

bool csim_gpu_copy_image(gpu_state *gpu, const image_copy_command *copy) {
    const csim_box *from = &copy->source_box, *to = &copy->destination_box;
    surface_view *source = csim_gpu_use_view(gpu, &copy->source, from, &copy_source);
    surface_view *destination = source ? use_destination(gpu, &copy->destination, to) : NULL;
    if (!destination)
        return false;
    gpu->gl.CopyImageSubData(
        source->surface->texture, source->surface->target, copy->source.first_mip, from->x, from->y,
        copy->source.first_layer + from->z, destination->surface->texture,
        destination->surface->target, copy->destination.first_mip, to->x, to->y,
        copy->destination.first_layer + to->z, from->width, from->height, from->depth);
    return true;
}

/* Eight columns, each drawn in another way. Red comes from a dispatch through a buffer, green from
 * it through every kind of copy, and blue from a dynamic uniform buffer. */
#include "rhi_program.h"

enum {
    SIDE = 8,
    SAMPLES = 4
};

typedef struct frame {
    rhi_device *device;
    rhi_heap heap;
    rhi_buffer corners, indices, arguments, blue, reds, rows[2], results, batches;
    rhi_texture greens[3], samples, depth, picture;
    rhi_sampler sampler;
    rhi_pipeline fill, plain, blended, unusual;
    rhi_bind_group fill_group, column_group;
    rhi_query_pool times, occlusion;
} frame;

typedef struct arguments {
    rhi_dispatch_args dispatch;
    rhi_draw_args draw;
    rhi_draw_indexed_args draw_indexed;
} arguments;

#define MAKE(function, kind, handle, ...) \
    OK(function(f->device, &(rhi_##kind##_desc){__VA_ARGS__}, &(handle)))

static void create_buffers(frame *f) {
    static const float corners[] = {9, 9, 9, 9, -1, -1, 3, -1, -1, 3};
    static const uint32_t indices[] = {9, 9, 2, 3, 4};
    static const arguments indirect = {{1, 1, 1}, {3, 1, 1, 2}, {3, 1, 2, -1, 3}};
    rhi_requirements room;
    rhi_buffer_desc reds = {.label = "reds", .size = 512, .usage = RHI_BUFFER_STORAGE};
    OK(rhi_buffer_get_requirements(f->device, &reds, &room));
    MAKE(rhi_heap_create, heap, f->heap, .label = "placed", .size = room.alignment + room.size,
         .holds = RHI_HEAP_BUFFERS);
    reds.placement = (rhi_placement){.heap = f->heap, .offset = room.alignment};
    OK(rhi_buffer_create(f->device, &reds, &f->reds));
    MAKE(rhi_buffer_create, buffer, f->corners, .usage = RHI_BUFFER_VERTEX,
         .data = RHI_BYTES(corners));
    MAKE(rhi_buffer_create, buffer, f->indices, .usage = RHI_BUFFER_INDEX,
         .data = RHI_BYTES(indices));
    MAKE(rhi_buffer_create, buffer, f->arguments, .size = 256, .usage = RHI_BUFFER_INDIRECT);
    OK(rhi_buffer_upload(f->device, f->arguments, 16, RHI_BYTES(indirect)));
    MAKE(rhi_buffer_create, buffer, f->blue, .label = "blue", .size = 768,
         .usage = RHI_BUFFER_UNIFORM, .memory = RHI_MEMORY_UPLOAD);
    float *blue = rhi_buffer_get_mapping(f->device, f->blue);
    memset(blue, 0, 768);
    blue[512 / sizeof(float) + 2] = 200 / 255.0F;
    MAKE(rhi_buffer_create, buffer, f->rows[0], .size = 1024);
    MAKE(rhi_buffer_create, buffer, f->rows[1], .size = 2048);
    MAKE(rhi_buffer_create, buffer, f->results, .size = 32, .memory = RHI_MEMORY_READBACK);
    MAKE(rhi_buffer_create, buffer, f->batches, .size = 256,
         .usage = RHI_BUFFER_INDIRECT | RHI_BUFFER_STORAGE, .memory = RHI_MEMORY_UPLOAD);
}

static void create_textures(frame *f) {
    static const uint8_t black[SIDE * 4], green[] = {0, 77, 0, 255};
    MAKE(rhi_texture_create, texture, f->greens[0], .width = SIDE, .height = 1,
         .usage = RHI_TEXTURE_STORAGE);
    MAKE(rhi_texture_create, texture, f->greens[1], .label = "layers", .type = RHI_TEXTURE_2D_ARRAY,
         .width = 4 * SIDE, .height = 6, .layer_count = 3, .mip_count = RHI_ALL_MIPS);
    MAKE(rhi_texture_create, texture, f->greens[2], .width = SIDE, .height = 1,
         .data = RHI_BYTES(black));
    OK(rhi_texture_upload(f->device, &(rhi_texture_upload_desc){
                                         .region = {.texture = f->greens[2], .x = 6, .width = 1},
                                         .data = RHI_BYTES(green),
                                         .row_pitch = 4,
                                         .rows_per_slice = 1,
                                         .before = RHI_STATE_SHADER_READ,
                                         .after = RHI_STATE_COPY_DEST}));
    CHECK(rhi_texture_get_desc(f->device, f->greens[1])->mip_count == 6);

    rhi_requirements room;
    rhi_texture_desc target = {.width = SIDE, .height = SIDE, .usage = RHI_TEXTURE_TARGET};
    OK(rhi_texture_get_requirements(f->device, &target, &room));
    CHECK(room.size >= 4 * SIDE * SIDE);
    OK(rhi_texture_create(f->device, &target, &f->picture));
    target.sample_count = SAMPLES;
    OK(rhi_texture_create(f->device, &target, &f->samples));
    target.format = RHI_FORMAT_D32_FLOAT_S8;
    OK(rhi_texture_create(f->device, &target, &f->depth));

    rhi_sampler unused;
    MAKE(rhi_sampler_create, sampler, unused, .label = "unusual", .min_filter = RHI_FILTER_NEAREST,
         .mip_filter = RHI_FILTER_NEAREST, .address_u = RHI_ADDRESS_MIRROR,
         .address_v = RHI_ADDRESS_CLAMP, .address_w = RHI_ADDRESS_BORDER,
         .border = RHI_BORDER_WHITE, .compare = RHI_COMPARE_GREATER, .lod_bias = 0.5F, .min_lod = 2,
         .max_lod = 3);
    rhi_sampler_destroy(f->device, unused);
    MAKE(rhi_sampler_create, sampler, f->sampler, .max_anisotropy = 2);
}

static void create_pipelines(frame *f) {
    rhi_shader fill = load_shader(f->device, "fill.lsp"),
               column = load_shader(f->device, "column.lsp");
    CHECK(rhi_shader_get_info(f->device, fill)->workgroup_size[0] == 4);
    OK(rhi_compute_pipeline_create(
        f->device, &(rhi_compute_pipeline_desc){.label = "fill", .shader = fill}, &f->fill));
    rhi_graphics_pipeline_desc desc = {
        .shader = column,
        .attributes[0] = {.format = RHI_FORMAT_RG32_FLOAT, .buffer = 1},
        .colors[0].format = RHI_FORMAT_RGBA8_UNORM,
        .depth_format = RHI_FORMAT_D32_FLOAT_S8,
        .depth = {.compare = RHI_COMPARE_LESS_EQUAL, .write = true},
        .stencil.front.compare = RHI_COMPARE_EQUAL,
        .sample_count = SAMPLES};
    OK(rhi_graphics_pipeline_create(f->device, &desc, &f->plain));
    desc.colors[0].color = (rhi_blend){.source = RHI_FACTOR_CONSTANT, .dest = RHI_FACTOR_ZERO};
    OK(rhi_graphics_pipeline_create(f->device, &desc, &f->blended));

    desc.label = "unusual";
    desc.attributes[0].offset = 4;
    desc.vertex_buffers[1] = (rhi_vertex_buffer_layout){.stride = 24, .per_instance = true};
    desc.topology = RHI_TOPOLOGY_TRIANGLE_STRIP;
    desc.raster = (rhi_raster_state){.cull = RHI_CULL_FRONT,
                                     .clockwise_front = true,
                                     .depth_clamp = true,
                                     .alpha_to_coverage = true};
    desc.colors[0].color = (rhi_blend){
        .source = RHI_FACTOR_DEST_COLOR, .dest = RHI_FACTOR_SOURCE_ALPHA, .op = RHI_BLEND_SUBTRACT};
    desc.colors[0].alpha = (rhi_blend){
        .source = RHI_FACTOR_DEST_ALPHA, .dest = RHI_FACTOR_ONE, .op = RHI_BLEND_REVERSE_SUBTRACT};
    desc.colors[0].preserve = RHI_CHANNEL_G | RHI_CHANNEL_B;
    desc.depth.bias = -3;
    desc.depth.bias_slope = 1.5F;
    desc.depth.bias_clamp = 0.25F;
    desc.stencil = (rhi_stencil_state){.front = {.compare = RHI_COMPARE_LESS,
                                                 .fail = RHI_STENCIL_ZERO,
                                                 .depth_fail = RHI_STENCIL_INCREMENT_CLAMP,
                                                 .pass = RHI_STENCIL_DECREMENT_CLAMP},
                                       .back = {.compare = RHI_COMPARE_ALWAYS,
                                                .fail = RHI_STENCIL_INVERT,
                                                .depth_fail = RHI_STENCIL_INCREMENT_WRAP,
                                                .pass = RHI_STENCIL_DECREMENT_WRAP},
                                       .read_mask = 15,
                                       .write_mask = 240};
    OK(rhi_graphics_pipeline_create(f->device, &desc, &f->unusual));

    MAKE(rhi_bind_group_create, bind_group, f->fill_group, .shader = fill,
         .bindings = {{.buffer = f->reds, .offset = 256}, {.texture = f->greens[0]}});
    MAKE(rhi_bind_group_create, bind_group, f->column_group, .label = "column", .shader = column,
         .bindings = {{.buffer = f->blue, .offset = 256},
                      {.buffer = f->reds, .offset = 256, .size = 32},
                      {.texture = f->greens[2], .range.mip_count = 1, .sampler = f->sampler}});
    rhi_shader_destroy(f->device, fill);
    rhi_shader_destroy(f->device, column);
}

static void compute(const frame *f, rhi_list *list) {
    const rhi_barrier written[] = {
        {.buffer = f->reds, .before = RHI_STATE_SHADER_WRITE, .after = RHI_STATE_SHADER_WRITE},
        {.texture = f->greens[0],
         .before = RHI_STATE_SHADER_WRITE,
         .after = RHI_STATE_SHADER_WRITE}};
    rhi_cmd_buffer_barrier(list, f->reds, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    rhi_cmd_texture_barrier(list, f->greens[0], RHI_STATE_UNDEFINED, RHI_STATE_SHADER_WRITE);
    rhi_cmd_set_pipeline(list, f->fill);
    rhi_cmd_set_bind_group(list, f->fill_group, NULL, 0);
    rhi_cmd_push_constants(list, 0, &(uint32_t){0}, 4);
    rhi_cmd_dispatch(list, 1, 1, 1);
    rhi_cmd_barriers(list, written, 2);
    rhi_cmd_push_constants(list, 0, &(uint32_t){4}, 4);
    rhi_cmd_dispatch_indirect(list, f->arguments, 16);
    rhi_cmd_buffer_barrier(list, f->reds, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
}

static void copy(const frame *f, rhi_list *list) {
    rhi_texture_region within = {
        .texture = f->greens[1], .mip = 1, .layer = 2, .x = 3, .y = 2, .width = 6, .height = 1};
    rhi_barrier part = {.texture = f->greens[1],
                        .range = {.first_mip = 1, .mip_count = 3, .first_layer = 2},
                        .after = RHI_STATE_COPY_DEST,
                        .discard = true};
    rhi_cmd_barriers(list, &part, 1);
    rhi_cmd_texture_barrier(list, f->greens[0], RHI_STATE_SHADER_WRITE, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture(list, &within, &(rhi_texture_region){.texture = f->greens[0], .width = 6});
    part.before = RHI_STATE_COPY_DEST;
    part.after = RHI_STATE_COPY_SOURCE;
    part.discard = false;
    rhi_cmd_barriers(list, &part, 1);
    rhi_cmd_buffer_barrier(list, f->rows[0], RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_texture_to_buffer(list, &(rhi_buffer_texels){.buffer = f->rows[0], .offset = 512},
                                   &within);
    rhi_cmd_buffer_barrier(list, f->rows[0], RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
    rhi_cmd_buffer_barrier(list, f->rows[1], RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer(list, f->rows[1], 1024, f->rows[0], 512, 24);
    rhi_cmd_buffer_barrier(list, f->rows[1], RHI_STATE_COPY_DEST, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_buffer_to_texture(
        list, &(rhi_texture_region){.texture = f->greens[2], .width = 6},
        &(rhi_buffer_texels){
            .buffer = f->rows[1], .offset = 1024, .row_pitch = 512, .rows_per_slice = 2});
    rhi_cmd_texture_barrier(list, f->greens[2], RHI_STATE_COPY_DEST, RHI_STATE_SHADER_READ);
}

static void move_to(rhi_list *list, float column) {
    rhi_cmd_set_viewport(list, &(rhi_viewport){.x = column, .width = 1, .height = SIDE});
}

static void draw_columns(const frame *f, rhi_list *list, bool with_batch) {
    rhi_cmd_set_pipeline(list, f->plain);
    rhi_cmd_set_bind_group(list, f->column_group, &(uint32_t){256}, 1);
    rhi_cmd_push_constants(list, 0, (float[]){1, 1, 0, 1}, 16);
    rhi_cmd_push_constants(list, 8, &(float){1}, 4);
    rhi_cmd_set_vertex_buffer(list, 1, f->corners, 8);
    rhi_cmd_set_index_buffer(list, f->indices, 4, RHI_INDEX_UINT32);
    rhi_cmd_set_stencil_reference(list, 7);
    rhi_cmd_set_scissor(list, &(rhi_rect){.width = SIDE - 1, .height = SIDE});
    move_to(list, 0);
    rhi_cmd_draw(list, 3, 1, 1, 0);
    move_to(list, 1);
    rhi_cmd_begin_occlusion(list, f->occlusion, 1);
    rhi_cmd_draw_indexed(list, 3, 1, 1, -1, 1);
    rhi_cmd_end_occlusion(list, f->occlusion, 1);
    rhi_cmd_set_index_buffer(list, f->indices, 0, RHI_INDEX_UINT32);
    move_to(list, 2);
    rhi_indirect_desc indirect = {
        .buffer = f->arguments, .offset = 16 + offsetof(arguments, draw), .draw_count = 1};
    rhi_cmd_draw_indirect(list, &indirect);
    move_to(list, 3);
    indirect.offset = 16 + offsetof(arguments, draw_indexed);
    rhi_cmd_draw_indexed_indirect(list, &indirect);
    move_to(list, 6);
    rhi_batch_draw draw = {.index_count = 3, .first_index = 2, .base_vertex = -1};
    const uint32_t record = 0;
    if (with_batch)
        rhi_cmd_draw_batch(
            list, &(rhi_batch_space){.buffer = f->batches},
            &(rhi_batch_desc){
                .draws = &draw, .draw_count = 1, .record_size = 4, .records = RHI_BYTES(record)});
    else
        rhi_cmd_draw(list, 3, 1, 1, 0);
    move_to(list, 7); /* outside the scissor */
    rhi_cmd_draw(list, 3, 1, 1, 7);
    rhi_cmd_set_pipeline(list, f->blended);
    rhi_cmd_set_blend_constant(list, (float[]){0, 1, 0.5F, 1});
    move_to(list, 4);
    rhi_cmd_draw(list, 3, 1, 1, 4);
    move_to(list, 5); /* fails the stencil test */
    rhi_cmd_set_stencil_reference(list, 6);
    rhi_cmd_draw(list, 3, 1, 1, 5);
}

static void draw(const frame *f, rhi_list *list, bool with_batch) {
    rhi_cmd_begin_marker(list, "frame");
    rhi_cmd_texture_barrier(list, f->samples, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, f->picture, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    rhi_cmd_texture_barrier(list, f->depth, RHI_STATE_UNDEFINED, RHI_STATE_DEPTH_WRITE);
    rhi_cmd_begin_pass(
        list,
        &(rhi_pass_desc){.label = "columns",
                         .colors[0] = {.texture = f->samples,
                                       .store = RHI_STORE_DISCARD,
                                       .clear = {0, 0, 1, 1},
                                       .resolve = f->picture},
                         .depth = {.texture = f->depth, .clear_depth = 0.75F, .clear_stencil = 7}});
    draw_columns(f, list, with_batch);
    rhi_cmd_end_pass(list);
    rhi_cmd_texture_barrier(list, f->depth, RHI_STATE_DEPTH_WRITE, RHI_STATE_DEPTH_READ);
    rhi_cmd_begin_pass(
        list,
        &(rhi_pass_desc){.depth = {.texture = f->depth, .load = RHI_LOAD_KEEP, .read_only = true}});
    rhi_cmd_end_pass(list);
    rhi_cmd_end_marker(list);
    rhi_cmd_write_timestamp(list, f->times, 2);
    rhi_cmd_resolve_queries(list, f->occlusion, 1, 1, f->results, 8);
    rhi_cmd_resolve_queries(list, f->times, 2, 1, f->results, 16);
}

static void submit(const frame *f, bool with_batch) {
    rhi_fence fence;
    rhi_list *computing, *drawing, *unwanted;
    MAKE(rhi_fence_create, fence, fence, .label = "steps", .initial_value = 1);
    OK(rhi_list_begin(f->device, NULL, &unwanted));
    rhi_list_discard(unwanted);
    OK(rhi_list_begin(f->device, &(rhi_list_desc){.label = "computing", .queue = RHI_QUEUE_COMPUTE},
                      &computing));
    OK(rhi_list_begin(f->device, NULL, &drawing));
    compute(f, computing);
    OK(rhi_list_end(computing));
    copy(f, drawing);
    draw(f, drawing, with_batch);
    if (with_batch)
        printf("info: natives %llu %llu %llu\n",
               (unsigned long long)rhi_buffer_get_native(f->device, f->reds),
               (unsigned long long)rhi_texture_get_native(f->device, f->picture),
               (unsigned long long)rhi_list_get_native(drawing));
    OK(rhi_submit(f->device, &(rhi_submit_desc){.queue = RHI_QUEUE_COMPUTE,
                                                .lists = &computing,
                                                .list_count = 1,
                                                .waits[0] = {fence, 2},
                                                .signals[0] = {fence, 3}}));
    OK(rhi_submit(f->device, &(rhi_submit_desc){.lists = &drawing,
                                                .list_count = 1,
                                                .waits[0] = {fence, 3},
                                                .signals[0] = {fence, 4}}));
    CHECK(rhi_fence_wait(f->device, fence, 4, 0) == RHI_TIMEOUT);
    OK(rhi_fence_signal(f->device, fence, 2));
    OK(rhi_fence_wait(f->device, fence, 4, RHI_WAIT_FOREVER));
    CHECK(rhi_fence_get_value(f->device, fence) == 4);
    rhi_fence_destroy(f->device, fence);
}

static void read_back(const frame *f) {
    uint8_t pixels[SIDE][SIDE][4];
    float red;
    OK(rhi_buffer_read(f->device, f->reds, 256 + 7 * sizeof red, &red, sizeof red));
    OK(rhi_texture_read(f->device, &(rhi_texture_region){.texture = f->picture},
                        RHI_STATE_COLOR_TARGET, pixels, sizeof pixels));
    if (rhi_device_get_info(f->device)->adapter.type == RHI_ADAPTER_NULL)
        return;
    const uint64_t *results = rhi_buffer_get_mapping(f->device, f->results);
    CHECK((int)(red * 255 + 0.5F) == 160 && results[1] == SIDE * SAMPLES && results[2] > 0);
    char row[SIDE * 12 + 1] = "";
    for (int x = 0; x < SIDE; x++)
        snprintf(row + strlen(row), sizeof row - strlen(row), "%d %d %d\n", pixels[5][x][0],
                 pixels[5][x][1], pixels[5][x][2]);
    rhi_bytes wanted = read_file(path_of("frame.txt"));
    CHECK(wanted.size == strlen(row) && memcmp(row, wanted.data, wanted.size) == 0);
    free((void *)wanted.data);
}

static void destroy(const frame *f) {
    const rhi_buffer buffers[] = {f->corners, f->indices, f->arguments, f->blue,   f->reds,
                                  f->rows[0], f->rows[1], f->results,   f->batches};
    const rhi_texture textures[] = {f->greens[0], f->greens[1], f->greens[2],
                                    f->samples,   f->depth,     f->picture};
    const rhi_pipeline pipelines[] = {f->fill, f->plain, f->blended, f->unusual};
    rhi_bind_group_destroy(f->device, f->fill_group);
    rhi_bind_group_destroy(f->device, f->column_group);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        rhi_buffer_destroy(f->device, buffers[i]);
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        rhi_texture_destroy(f->device, textures[i]);
    for (size_t i = 0; i < COUNT_OF(pipelines); i++)
        rhi_pipeline_destroy(f->device, pipelines[i]);
    rhi_sampler_destroy(f->device, f->sampler);
    rhi_query_pool_destroy(f->device, f->times);
    rhi_query_pool_destroy(f->device, f->occlusion);
    rhi_heap_destroy(f->device, f->heap);
}

void draw_frame(rhi_device *device, bool with_batch) {
    frame *f = &(frame){.device = device};
    create_buffers(f);
    create_textures(f);
    create_pipelines(f);
    MAKE(rhi_query_pool_create, query_pool, f->times, .type = RHI_QUERY_TIMESTAMP, .count = 3);
    MAKE(rhi_query_pool_create, query_pool, f->occlusion, .label = "seen",
         .type = RHI_QUERY_OCCLUSION, .count = 2);
    submit(f, with_batch);
    read_back(f);
    destroy(f);
}

#include "cape.h"

#include <stdlib.h>

#include "kit/props.h"
#include "vector.h"

#include "cape_refine.glsl.h"

enum {
    REFINEMENT = 4,
    FINE_COLUMNS = (CAPE_COLUMNS - 1) * REFINEMENT + 1,
    FINE_ROWS = (CAPE_ROWS - 1) * REFINEMENT + 1,
    FINE_VERTICES = FINE_COLUMNS * FINE_ROWS,
    GROUP_SIDE = 8, /* the shader's local size */
    TEXELS = 384
};

/* ---- The pass -------------------------------------------------------------------------------- */

typedef struct refine_pass {
    rhi_shader shader;
    rhi_pipeline pipeline;
    ln_resource grid, vertices;
} refine_pass;

static void record_refine(ln_recorder *recorder, const void *data) {
    const refine_pass *pass = data;
    const int32_t sizes[] = {CAPE_COLUMNS, CAPE_ROWS, REFINEMENT};
    const rhi_binding bindings[] = {ln_binding_of(recorder, pass->grid),
                                    ln_binding_of(recorder, pass->vertices)};
    rhi_list *list = ln_recorder_list(recorder);
    rhi_cmd_set_pipeline(list, pass->pipeline);
    ln_bind_group(recorder, pass->shader, 0, bindings, COUNT_OF(bindings));
    rhi_cmd_push_constants(list, 0, sizes, sizeof sizes);
    rhi_cmd_dispatch(list, (FINE_COLUMNS + GROUP_SIDE - 1) / GROUP_SIDE,
                     (FINE_ROWS + GROUP_SIDE - 1) / GROUP_SIDE, 1);
}

static void add_refine_pass(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                            void *user) {
    (void)view, (void)textures;
    const cape *self = user;
    refine_pass pass = {
        .shader = self->shader,
        .pipeline = self->refine,
        .grid = ln_graph_upload(graph, "cape grid", RHI_BYTES(self->grid), RHI_BUFFER_STORAGE),
        .vertices = ln_graph_import_buffer(graph, self->vertices)};
    ln_graph_add(graph, &(ln_pass){.name = "refine cape",
                                   .record = record_refine,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.grid},
                                   .writes = {pass.vertices}});
}

void add_cape_to_draw(cape *self, const ln_vec3 particles[CAPE_PARTICLES], ln_draw_desc *draw) {
    /* A B-spline stays within the bounds of its control points. */
    ln_vec3 low = particles[0], high = low;
    for (int i = 0; i < CAPE_PARTICLES; i++) {
        ln_vec3 at = particles[i];
        self->grid[i] = (ln_vec4){at.x, at.y, at.z, 1};
        low = (ln_vec3){fminf(low.x, at.x), fminf(low.y, at.y), fminf(low.z, at.z)};
        high = (ln_vec3){fmaxf(high.x, at.x), fmaxf(high.y, at.y), fmaxf(high.z, at.z)};
    }
    self->hook = (ln_hook){.point = LN_BEFORE_VIEWS, .add_passes = add_refine_pass, .user = self};
    self->external = (ln_external_vertices){.mesh = self->mesh,
                                            .buffer = self->vertices,
                                            .vertex_count = FINE_VERTICES,
                                            .bounds = {low, high}};
    draw->hooks = &self->hook;
    draw->hook_count = 1;
    draw->vertices = &self->external;
    draw->vertices_count = 1;
}

/* ---- The mesh and its two sides -------------------------------------------------------------- */

typedef struct cape_arrays {
    ln_vec3 positions[FINE_VERTICES], normals[FINE_VERTICES];
    ln_vec4 tangents[FINE_VERTICES];
    ln_vec2 uvs[FINE_VERTICES];
    uint32_t indices[6 * FINE_VERTICES];
    uint8_t texels[TEXELS][TEXELS][4];
} cape_arrays;

/* A flat sheet, of which only the indices and UVs are drawn. Giving it normals and tangents keeps
 * its vertices in this order. */
static ln_mesh create_sheet(sample_host *host, cape_arrays *made) {
    uint32_t index_count = 0;
    for (uint32_t vertex = 0; vertex < FINE_VERTICES; vertex++) {
        uint32_t column = vertex % FINE_COLUMNS, row = vertex / FINE_COLUMNS;
        ln_vec2 uv = {(float)column / (FINE_COLUMNS - 1), (float)row / (FINE_ROWS - 1)};
        made->uvs[vertex] = uv;
        made->positions[vertex] = (ln_vec3){uv.x, 1 - uv.y, 0};
        made->normals[vertex] = Z_AXIS;
        made->tangents[vertex] = (ln_vec4){1, 0, 0, 1};
        const uint32_t quad[] = {0, FINE_COLUMNS, 1, 1, FINE_COLUMNS, FINE_COLUMNS + 1};
        for (size_t i = 0; i < 6 && column + 1 < FINE_COLUMNS && row + 1 < FINE_ROWS; i++)
            made->indices[index_count++] = vertex + quad[i];
    }
    return CREATE(host, mesh, .name = "cape", .vertex_count = FINE_VERTICES,
                  .positions = made->positions, .normals = made->normals,
                  .tangents = made->tangents, .uvs = {made->uvs}, .indices = made->indices,
                  .index_count = index_count);
}

/* How much of a texel is covered by a shape whose edge is `distance` metres outside it. */
static float coverage(float distance) {
    return saturate(0.5F + distance * TEXELS);
}

static float band(float at, float middle, float half_width) {
    return coverage(half_width - fabsf(at - middle));
}

/* Gold thread: a border, a row of diamonds above the hem, and a star in a ring. */
static float embroidery(float u, float v) {
    float width = 0.38F + 0.8F * v; /* in metres, near enough that circles come out round */
    float x = (u - 0.5F) * width, up = 1 - v;
    float border = coverage(0.022F - fminf(width / 2 - fabsf(x), up - 0.012F));
    float from_diamond = fabsf(fmodf(u * 18, 1) - 0.5F) * width / 18 + fabsf(up - 0.08F);
    float hem = coverage(0.03F - from_diamond) + band(up, 0.128F, 0.005F);

    float y = up - 0.45F, radius = hypotf(x, y);
    float from_ray = fabsf(remainderf(atan2f(x, y), 2 * PI / 5));
    float star = coverage(0.135F * sinf(PI / 10) - radius * sinf(from_ray + PI / 10));
    return saturate(border + hem + star + band(radius, 0.155F, 0.007F));
}

static ln_image create_pattern(sample_host *host, cape_arrays *made) {
    const ln_vec3 blue = {26, 58, 168}, gold = {250, 200, 80};
    for (int row = 0; row < TEXELS; row++) {
        for (int column = 0; column < TEXELS; column++) {
            float share = embroidery(((float)column + 0.5F) / TEXELS, ((float)row + 0.5F) / TEXELS);
            ln_vec3 color = lerp(blue, gold, share);
            uint8_t *texel = made->texels[row][column];
            texel[0] = (uint8_t)color.x;
            texel[1] = (uint8_t)color.y;
            texel[2] = (uint8_t)color.z;
            texel[3] = 255;
        }
    }
    return CREATE(host, image, .name = "cape", .width = TEXELS, .height = TEXELS,
                  .pixels = made->texels, .size = sizeof made->texels);
}

status create_cape(sample_host *host, cape *made) {
    cape_arrays *arrays = malloc(sizeof *arrays);
    if (!arrays)
        return fail(STATUS_BAD_INPUT, "out of memory");
    made->mesh = create_sheet(host, arrays);
    ln_texture pattern = {.image = create_pattern(host, arrays),
                          .sampler = {.wrap_u = LN_WRAP_CLAMP, .wrap_v = LN_WRAP_CLAMP}};
    free(arrays);

    /* Two instances share the vertices: the front faces are the outside, the back the lining. */
    ln_material outside = CREATE(host, material, .roughness = 0.6F, .specular = 0.6F,
                                 .textures[LN_TEXTURE_BASE_COLOR] = pattern);
    ln_material lining =
        CREATE(host, material, .base_color = {0.9F, 0.42F, 0.05F, 1}, .roughness = 0.45F,
               .emissive = {0.1F, 0.025F, 0}, /* for the light that comes through */

               .double_sided = true, .state.cull = LN_CULL_FRONT);
    CREATE(host, instance, .mesh = made->mesh, .material = outside);
    CREATE(host, instance, .mesh = made->mesh, .material = lining);

    rhi_buffer_desc vertices = {
        .label = "cape", .size = FINE_VERTICES * sizeof(ln_vertex), .usage = RHI_BUFFER_STORAGE};
    rhi_shader_desc shader = {.package = RHI_BYTES(cape_refine_package)};
    TRY_RHI(rhi_buffer_create(host->device, &vertices, &made->vertices));
    TRY_RHI(rhi_shader_create(host->device, &shader, &made->shader));
    rhi_compute_pipeline_desc refine = {.label = "refine cape", .shader = made->shader};
    return status_of(rhi_compute_pipeline_create(host->device, &refine, &made->refine));
}

void destroy_cape(sample_host *host, const cape *self) {
    rhi_pipeline_destroy(host->device, self->refine);
    rhi_shader_destroy(host->device, self->shader);
    rhi_buffer_destroy(host->device, self->vertices);
}

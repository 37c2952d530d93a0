/* files/script.lmat. Its words are in the order of their enums, whose values never change. */
#include "ln_program.h"

static const ln_material_desc *named(const char *name) {
    const ln_material_desc *found = ln_material_get(scene, ln_material_find(scene, name));
    CHECK(found);
    return found;
}

static void expect_common(const ln_material_desc *m) {
    const ln_render_state *s = &m->state;
    CHECK(m->base_color.r == 1 && m->base_color.g == 0 && NEAR(m->base_color.a, 128 / 255.0));
    CHECK(m->metallic == 0.5F && m->roughness == 0 && m->specular == 0.25F && m->ior == 1.25F);
    CHECK(m->shininess == 64 && m->specular_color.z == 0.75F && m->emissive.y == 1);
    CHECK(m->subsurface.a == 0.5F && m->normal_scale == 2 && m->occlusion_strength == 0.625F);
    CHECK(m->height_scale == 0.125F && m->alpha_cutoff == 0.375F && s->blend_constant.g == 0.25F);
    CHECK(s->depth_bias == 8 && s->depth_bias_slope == -1.5F && s->depth_bias_clamp == 0.875F);
}

static void expect_state(const ln_render_state *s, uint32_t n) {
    const ln_stencil_face *front = &s->stencil.front, *back = &s->stencil.back;
    bool odd = n % 2;
    CHECK(s->cull == n % 4 && s->clockwise_front == odd && s->order == n && s->wireframe == odd);
    CHECK(s->depth_clamp != odd && s->alpha_to_coverage == odd && s->preserve == 15 - n);
    CHECK(s->depth_test == n % 9 && s->depth_write == n % 3);
    CHECK(s->color_blend.source == 1 + n % 13 && s->color_blend.dest == 1 + n % 12);
    CHECK(s->alpha_blend.source == 1 + (n + 1) % 13 && s->alpha_blend.dest == 1 + (n + 1) % 12);
    CHECK(s->color_blend.op == n % 5 && s->alpha_blend.op == LN_BLEND_OP_ADD);
    CHECK(front->test == n % 9 && front->fail == n % 8 && front->depth_fail == (n + 1) % 8);
    CHECK(front->pass == (n + 2) % 8 && back->test == 1 + n % 8 && back->fail == (n + 3) % 8);
    CHECK(back->depth_fail == (n + 4) % 8 && back->pass == (n + 5) % 8);
    CHECK(s->stencil.reference == n && s->stencil.read_mask == 15 && s->stencil.write_mask == 240);
}

static void expect_texture(const ln_texture *t, uint32_t n) {
    const ln_filter filters[] = {t->sampler.mag_filter, t->sampler.min_filter,
                                 t->sampler.mip_filter};
    for (uint32_t i = 0; i < 3; i++)
        CHECK(filters[i] == (n + (i == n % 3)) % 2);
    CHECK(!t->image.id == (n == LN_TEXTURE_REFLECTION));
    CHECK(t->sampler.wrap_u == n % 3 && t->sampler.wrap_v == (n + 1) % 3);
    CHECK(t->sampler.no_mips == (n % 2 == 0) && t->uv_set == n % 2);
    CHECK(t->offset.y == 0.5F && t->scale.y == 4 && NEAR(t->rotation, 1.5708));
}

void apply_script(void) {
    must(ln_material_create(scene, &(ln_material_desc){.name = "there before"}, &error).id);
    ln_script_report *report = ln_load_materials(scene, path_of("script.lmat"), &error);
    must(report != NULL);
    CHECK(report->material_count == 21 && report->created_count == 20 && report->file_count == 3);
    ln_script_report_destroy(report);

    rhi_bytes package = read_file(path_of("material.lsp"));
    for (uint32_t n = 0; n < 16; n++) {
        char name[8];
        snprintf(name, sizeof name, "m%u", n);
        const ln_material_desc *m = named(name);
        const ln_uv_motion *motion = &m->uv_motions[(n + 1) % 4];
        expect_common(m);
        expect_state(&m->state, n);
        expect_texture(&m->textures[n % 13], n);
        CHECK(m->shading == n % 5 && m->blend == n % 7 && m->tints[n % 4].y == 0.5F);
        CHECK(m->double_sided == (n % 2 == 1) && m->normal_green_down == (n % 2 == 0));
        CHECK(motion->kind == n % 4 &&
              (!motion->kind || (motion->axis == n % 3 && motion->speed == 2)));
        CHECK(motion->amplitude == (motion->kind == LN_UV_WAVE ? 3 : 0));
        CHECK(m->shader.parameters[n % 4].z == 3 && m->shader.parameters[n % 4].w == (float)n);
        CHECK(m->shader.size == package.size &&
              memcmp(m->shader.package, package.data, package.size) == 0);
    }
    free((void *)package.data);
    CHECK(named("there before")->glow == 0.75F && named("afresh")->shininess == 32);
    CHECK(!named("no shader")->shader.size &&
          !named("no shader")->textures[LN_TEXTURE_NORMAL].image.id);
    CHECK(!named("no stencil")->state.stencil.reference);
}

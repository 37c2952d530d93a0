// Where things are put, and what SolidDiffuse and Decal materials make of their textures.
#include "map_fixture.h"

#include <stdio.h>

static void plane_corners_take_their_uvs(void **state) {
    (void)state;
    SHOOT_MAP(.planes = WALL("quarters", 0), .entities = DAYLIGHT);
    expect_quarters(RED, GREEN, BLUE, grey(1));
}

// X lays the plane's +Z downwards, and then Z turns that to the right and its +X upwards. In the
// other order it would be seen edge on.
static void x_turns_before_z(void **state) {
    (void)state;
    SHOOT_MAP(.planes = "<Plane Material='quarters.mat' WorldPos='-1 -1 0' "
                        "Rotation='1.5707963 0 1.5707963' StartCorner='5 0 5' EndCorner='3 0 3' "
                        "Corner1UV='0 1' Corner2UV='0 0' Corner3UV='1 0' Corner4UV='1 1'/>",
              .entities = DAYLIGHT);
    expect_quarters(GREEN, grey(1), RED, BLUE);
}

// A square in the file's XZ plane, facing its +Y, with its U along X and its V along Z. The game
// mirrors X, ignores the unit, and counts V from the bottom.
static void z_up_meshes_stand_upright(void **state) {
    (void)state;
    write_text(
        "square.dae",
        "<COLLADA version='1.4.1'><asset><unit meter='0.01'/><up_axis>Z_UP</up_axis></asset>"
        "<library_images><image id='i'><init_from>quarters.psd</init_from></image></library_images>"
        "<library_effects><effect id='e'><profile_COMMON><technique><lambert><diffuse>"
        "<texture texture='i'/></diffuse></lambert></technique></profile_COMMON></effect>"
        "</library_effects><library_materials><material id='m'><instance_effect url='#e'/>"
        "</material></library_materials><library_geometries><geometry id='g'><mesh>"
        "<source id='p'><float_array>-1 0 -1 -1 0 1 1 0 1 1 0 -1</float_array>"
        "<accessor stride='3'/></source>"
        "<source id='n'><float_array>0 1 0</float_array><accessor stride='3'/></source>"
        "<source id='t'><float_array>0 0 0 1 1 1 1 0</float_array><accessor stride='2'/></source>"
        "<vertices><input semantic='POSITION' source='#p'/></vertices><triangles material='m'>"
        "<input semantic='VERTEX' offset='0'/><input semantic='NORMAL' source='#n' offset='1'/>"
        "<input semantic='TEXCOORD' source='#t' offset='0'/><p>0 0 1 0 2 0 0 0 2 0 3 0</p>"
        "</triangles></mesh></geometry></library_geometries><library_visual_scenes><visual_scene>"
        "<node name='square'><instance_geometry url='#g'/></node></visual_scene>"
        "</library_visual_scenes></COLLADA>");
    SHOOT_MAP(.objects = "<StaticObject Filename='square.dae'/>", .entities = DAYLIGHT);
    expect_quarters(GREEN, RED, grey(1), BLUE);
}

static void only_the_alpha_unit_cuts(void **state) {
    (void)state;
    write_image("holes", 2, 1, (uint32_t[]){0xffffff70, 0x00000090});
    write_material("holed", "Type='SolidDiffuse'", "Diffuse=paint Alpha=holes", "");
    SHOOT_MAP(.planes = WALL("clay", 0) WALL("holed", 1), .entities = DAYLIGHT);
    expect_quarters(CLAY, PAINT, CLAY, PAINT);
}

static void illumination_needs_no_light(void **state) {
    (void)state;
    write_material("glowing", "Type='SolidDiffuse'", "Diffuse=clay Illumination=paint", "");
    SHOOT_MAP(.planes = WALL("glowing", 0),
              .entities = "<BoxLight WorldPos='1 0 0' Size='2 9 9' DiffuseColor='.5 .5 .5 0'/>");
    expect_at(-0.5F, 0, PAINT);
    expect_at(0.5F, 0, weighted(PAINT, 1, CLAY, 0.5F));
}

static void a_cube_joins_the_albedo(void **state) {
    (void)state;
    write_material("shiny", "Type='SolidDiffuse'", "Diffuse=clay CubeMap=cube CubeMapAlpha=paint",
                   "FrenselBias=0.75");
    SHOOT_MAP(.planes = WALL("shiny", 0),
              .entities = "<BoxLight Size='9 9 9' DiffuseColor='.5 .5 .5 0'/>");
    expect_at(0, 0, weighted(CLAY, 0.5F, BLUE, 0.75F * PAINT_ALPHA * 0.5F));
}

// Seen at 45 degrees, a surface a quarter of a texture deep shows what lies that much further on.
static void height_shifts_the_textures(void **state) {
    (void)state;
    write_material("deep", "Type='SolidDiffuse'", "Diffuse=quarters Height=paint",
                   "HeightMapScale=0.625");
    fixture.draw.moment.view = ln_view_look_at((ln_vec3){-4, 0, 4}, (ln_vec3){0});
    fixture.draw.moment.view.lens.ortho_height = 2;
    SHOOT_MAP(.planes = WALL("deep", 0), .entities = DAYLIGHT);
    expect_at(-0.68F * sqrtf(0.5F), 0.5F, RED);
    expect_at(-0.32F * sqrtf(0.5F), 0.5F, GREEN);
}

static void textures_flip_and_scroll(void **state) {
    (void)state;
    write_flat_image("flip01", 0xff0000ff);
    write_flat_image("flip02", 0x0000ffff);
    write_text("flip.mat", "<Material><Main Type='SolidDiffuse'/><TextureUnits><Diffuse "
                           "File='flip.tga' AnimMode='Loop' AnimFrameTime='2'/></TextureUnits>"
                           "</Material>");
    write_text("scroll.mat",
               "<Material><Main Type='SolidDiffuse'/><TextureUnits><Diffuse File='quarters.tga'/>"
               "</TextureUnits><UvAnimations><UvAnimation Type='Translate' Axis='X' Speed='0.1'/>"
               "</UvAnimations></Material>");
    fixture.draw.moment.time = 2.5;
    SHOOT_MAP(.planes = WALL("scroll", 0) PANEL("flip", "-1 0 1", 2, 1), .entities = DAYLIGHT);
    expect_at(0, 0.5F, GREEN);
    expect_at(0, -0.5F, BLUE);
    fixture.draw.moment.time = 4.5;
    shoot();
    expect_at(0, -0.5F, RED);
}

// On a plane, and as the numbered materials of a particle.
static void a_long_flipbook_plays_to_its_end(void **state) {
    (void)state;
    for (int frame = 1; frame <= 300; frame++) {
        char name[16], units[32];
        snprintf(name, sizeof name, "long%02d", frame);
        snprintf(units, sizeof units, "Diffuse=%s", name);
        write_flat_image(name, frame == 300 ? 0x0000ffff : 0xff0000ff);
        write_material(name, "Type='Translucent' BlendMode='Alpha'", units, "");
    }
    write_text("film.mat", "<Material><Main Type='SolidDiffuse'/><TextureUnits><Diffuse "
                           "File='long.tga' AnimMode='Loop' AnimFrameTime='1'/></TextureUnits>"
                           "</Material>");
    write_text("long.ps",
               "<ParticleSystem><ParticleEmitter Material='long.mat' MaterialNum='300' "
               "AnimationLength='300' ParticlesPerSecond='1000' MinLifeSpan='999' "
               "MaxLifeSpan='999' MinStartSize='0.4 0' MaxStartSize='0.4 0' "
               "MinStartColor='1 1 1 1' MaxStartColor='1 1 1 1' StartRelSize='1' MiddleRelSize='1' "
               "EndRelSize='1'/></ParticleSystem>");
    load_map(
        (map_parts){.planes = PANEL("film", "-1 0 0", 2, 1),
                    .entities = DAYLIGHT "<ParticleSystem File='long.ps' WorldPos='0 .5 0'/>"});
    for (int frame = 299; frame <= 301; frame++) {
        fixture.draw.moment.time = frame - 0.5;
        shoot();
        expect_at(0, -0.5F, frame == 300 ? BLUE : RED);
        expect_at(0, 0.5F, frame == 300 ? BLUE : RED);
    }
}

// The left half of the view, exactly in the wall.
#define DECAL(material, color)                                                                     \
    "<Decal Material='" material ".mat' Color='" color "' WorldPos='7 7 7'>"                       \
    "<DecalMesh NumVerts='4' NumInds='6'><Positions Array='-1 1 0 1 0 1 0 1 0 -1 0 1 -1 -1 0 1'/>" \
    "<Normals Array='0 0 1 0 0 1 0 0 1 0 0 1'/><TexCoords Array='0 0 0 1 0 0 1 1 0 0 1 0'/>"       \
    "<Indices Array='0 1 2 0 2 3'/></DecalMesh></Decal>"

// Blended after lighting, each of these but Mul would be brighter; and the glow would be changed.
static void decals_blend_into_the_albedo(void **state) {
    (void)state;
    const float a = PAINT_ALPHA;
    const struct {
        const char *head;
        ln_vec3 albedo;
    } modes[] = {
        {"Type='Decal' BlendMode='Add'", weighted(PAINT, 1, CLAY, 1)},
        {"Type='Decal' BlendMode='Mul'", times(PAINT, CLAY)},
        {"Type='Decal' BlendMode='MulX2'", times(times(PAINT, CLAY), grey(2))},
        {"Type='Decal' BlendMode='Alpha'", weighted(PAINT, a, CLAY, 1 - a)},
        {"Type='Decal' BlendMode='PremulAlpha'", weighted(PAINT, 1, CLAY, 1 - a)},
    };
    write_flat_image("dim", 0x333333ff);
    write_material("warm", "Type='SolidDiffuse'", "Diffuse=clay Illumination=dim", "");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        write_material("stain", modes[i].head, "Diffuse=paint", "");
        SHOOT_MAP(.planes = WALL("warm", 0) PANEL("white", "-1 0 1", 2, 1),
                  .decals = DECAL("stain", "1 1 1 1"),
                  .entities = "<BoxLight Size='9 9 9' DiffuseColor='.5 .5 .5 0'/>");
        expect_quarters(weighted(modes[i].albedo, 0.5F, grey(1), 0.2F),
                        weighted(CLAY, 0.5F, grey(1), 0.2F), grey(0.5F), grey(0.5F));
    }
}

static void decals_stack_and_take_their_colour(void **state) {
    (void)state;
    write_material("stain", "Type='Decal' BlendMode='Alpha'", "Diffuse=white", "");
    fixture.draw.settings.msaa = 4;
    SHOOT_MAP(.planes = WALL("clay", 0), .entities = DAYLIGHT,
              .decals = DECAL("stain", "1 0 0 0.5") DECAL("stain", "1 0 0 0.25"));
    expect_at(-0.5F, 0, weighted(weighted(CLAY, 0.5F, RED, 0.5F), 0.75F, RED, 0.25F));
}

int run_surface_tests(void) {
    const struct CMUnitTest surfaces[] = {
        RENDER_TEST(plane_corners_take_their_uvs),       RENDER_TEST(x_turns_before_z),
        RENDER_TEST(z_up_meshes_stand_upright),          RENDER_TEST(only_the_alpha_unit_cuts),
        RENDER_TEST(illumination_needs_no_light),        RENDER_TEST(a_cube_joins_the_albedo),
        RENDER_TEST(height_shifts_the_textures),         RENDER_TEST(textures_flip_and_scroll),
        RENDER_TEST(a_long_flipbook_plays_to_its_end),   RENDER_TEST(decals_blend_into_the_albedo),
        RENDER_TEST(decals_stack_and_take_their_colour),
    };
    return cmocka_run_group_tests(surfaces, NULL, NULL);
}

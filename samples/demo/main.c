/* Writes the demo level, as a small game folder in Amnesia's formats. */
#include <os/program.h>

#include "assets.h"

static void save_game_files(void) {
    static const char *const folders[] = {"entities", "maps", "models", "particles", "textures"};
    buffer out = {0}, list = {0};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        put(&list, "<Directory Path=\"/%s\" AddSubDirs=\"true\" />\n", folders[i]);
    put_element(&out, "Resources", &list);
    save(&out, "resources.cfg");
    put(&out, "<StartMap File=\"hall.map\" Folder=\"maps/\" Pos=\"entrance\" />\n");
    save(&out, "config/main_init.cfg");
    put(&out, "<Player_General FOV=\"64\" />\n");
    save(&out, "config/game.cfg");
}

int main(int count, char **arguments) {
    if (count != 2)
        return fail(STATUS_BAD_INPUT, "usage: make-demo-level FOLDER");
    set_output_folder(rhi_program_arguments(count, arguments)[1]);
    save_game_files();
    make_stone();
    make_glazing();
    make_finishes();
    make_translucents();
    make_light_images();
    make_architecture();
    make_furniture();
    make_lamps();
    make_particles();

    map level = {0};
    place_rooms(&level);
    place_dressing(&level);
    place_lighting(&level);
    save_map(&level, "hall",
             "FogActive=\"true\" FogColor=\"0.08 0.12 0.2 0.5\" FogStart=\"4\" FogEnd=\"42\" "
             "FogCulling=\"false\" SkyBoxActive=\"true\" SkyBoxTexture=\"night_sky.dds\"");
    return STATUS_OK;
}

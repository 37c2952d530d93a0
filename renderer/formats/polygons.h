// Polygons whose corners index each attribute separately, as in OBJ and COLLADA.
#ifndef LANTERN_FORMATS_POLYGONS_H
#define LANTERN_FORMATS_POLYGONS_H

#include "formats/loader.h"

#define LN_NO_INDEX UINT32_MAX

// Each index is in range, or LN_NO_INDEX for any but the position.
typedef struct ln_corner {
    uint32_t position, normal, uvs[2], color;
} ln_corner;

typedef LN_ARRAY(ln_corner) ln_corners;

// V runs up the image, as in both formats. `joints` goes with `positions`.
typedef struct ln_corner_sources {
    const ln_vec3 *positions, *normals;
    const ln_vec2 *uvs[2];
    const ln_color *colors;
    const ln_vertex_joints *joints;
} ln_corner_sources;

// Its length is twice the polygon's area.
ln_vec3 ln_polygon_normal(const ln_vec3 *positions, const ln_corner *corners, uint32_t count);

// Appends count - 2 triangles that cover a polygon, which may be concave, and wind as it does.
bool ln_triangulate(ln_loader *loader, const ln_vec3 *positions, const ln_corner *corners,
                    uint32_t count, ln_corners *triangles);

// `desc` gives the name, a list topology and `optimize`.
ln_mesh ln_mesh_of_corners(ln_loader *loader, ln_mesh_desc desc, const ln_corner_sources *sources,
                           const ln_corners *corners);

// The roughness whose highlight is as wide as a Blinn-Phong exponent's.
float ln_roughness_of_shininess(float exponent);

#endif

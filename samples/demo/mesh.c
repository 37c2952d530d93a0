#include "mesh.h"

#include <stdlib.h>

/* Arrays double whenever their count reaches a power of two. */
static void *with_room(void *items, int count, size_t item_size) {
    return count & (count - 1) ? items : resize(items, (2 * (size_t)count + 1) * item_size);
}

static void add_vertex(part *to, vertex added) {
    added.position = add(turn(added.position, to->yaw), to->origin);
    added.normal = turn(added.normal, to->yaw);
    to->vertices = with_room(to->vertices, to->vertex_count, sizeof *to->vertices);
    to->vertices[to->vertex_count++] = added;
}

/* Creases and the poles of lathes make triangles without area, which are left out. */
static void add_triangle(part *to, int a, int b, int c) {
    vec corner = to->vertices[a].position;
    if (length(cross(subtract(to->vertices[b].position, corner),
                     subtract(to->vertices[c].position, corner))) < 1e-9)
        return;
    to->triangles = with_room(to->triangles, to->triangle_count, sizeof *to->triangles);
    int *corners = to->triangles[to->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* The direction of a line of points at one of them. A closed line wraps round. */
static vec tangent_at(const vec *line, int stride, int count, int at) {
    int last = count - 1;
    bool closed = length(subtract(line[0], line[last * stride])) < 1e-9;
    int before = at > 0 ? at - 1 : closed ? last - 1 : 0;
    int after = at < last ? at + 1 : closed ? 1 : last;
    vec here = line[at * stride];
    return unit(add(unit(subtract(here, line[before * stride])),
                    unit(subtract(line[after * stride], here))));
}

static double distance_along(const vec *line, int stride, int to) {
    double sum = 0;
    for (int i = 0; i < to; i++)
        sum += length(subtract(line[(i + 1) * stride], line[i * stride]));
    return sum;
}

void add_grid(part *to, const vec *points, int columns, int rows) {
    int first = to->vertex_count;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            vec right = tangent_at(points + row * columns, 1, columns, column);
            if (length(right) < 0.5) /* a pole borrows from the ring beside it */
                right = tangent_at(points + (row ? row - 1 : 1) * columns, 1, columns, column);
            vertex added = {points[row * columns + column],
                            unit(cross(right, tangent_at(points + column, columns, rows, row))),
                            column / (columns - 1.0), 1 - row / (rows - 1.0)};
            if (to->tile > 0) {
                /* Starting each grid elsewhere in the texture hides the repetition. */
                added.u = distance_along(points + rows / 2 * columns, 1, column) / to->tile +
                          fraction(first * 0.377);
                added.v = -distance_along(points + columns / 2, columns, row) / to->tile;
            }
            add_vertex(to, added);
            int here = to->vertex_count - 1;
            if (row > 0 && column > 0) {
                add_triangle(to, here - columns - 1, here - columns, here);
                add_triangle(to, here - columns - 1, here, here - 1);
            }
        }
    }
}

void add_quad(part *to, vec a, vec b, vec c, vec d) {
    vec normal = unit(cross(subtract(c, a), subtract(d, b))), corners[4] = {a, b, c, d};
    if (length(normal) < 0.5)
        return;
    bool is_level = fabs(normal.y) > 0.7, faces_x = fabs(normal.x) > 0.7;
    int first = to->vertex_count;
    for (int i = 0; i < 4; i++) {
        vec p = corners[i];
        add_vertex(to, (vertex){p, normal, (faces_x ? p.z : p.x) / to->tile,
                                (is_level ? p.z : -p.y) / to->tile});
    }
    add_triangle(to, first, first + 1, first + 2);
    add_triangle(to, first, first + 2, first + 3);
}

void add_box(part *to, vec low, vec high) {
    static const int faces[6][4] = {{4, 5, 7, 6}, {1, 0, 2, 3}, {5, 1, 3, 7},
                                    {0, 4, 6, 2}, {6, 7, 3, 2}, {0, 1, 5, 4}};
    vec corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = VEC(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    for (int i = 0; i < 6; i++)
        add_quad(to, corners[faces[i][0]], corners[faces[i][1]], corners[faces[i][2]],
                 corners[faces[i][3]]);
}

void add_lathe(part *to, vec foot, profile outline, int sides) {
    vec *points = resize(NULL, sizeof *points * outline.count * (sides + 1)), *next = points;
    for (const vec *at = outline.points; at < outline.points + outline.count; at++)
        for (int side = 0; side <= sides; side++)
            *next++ = add(foot, turn(VEC(0, at->y, at->x), 2 * PI * (side + 0.5) / sides));
    add_grid(to, points, sides + 1, outline.count);
    free(points);
}

void add_sweep(part *to, profile path, vec side, profile section) {
    vec *points = resize(NULL, sizeof *points * 2 * path.count * section.count), *next = points;
    for (int i = 0; i < path.count; i++) {
        vec tangent = tangent_at(path.points, 1, path.count, i);
        int leg = i > 0 ? i - 1 : 0;
        double mitre = 1 / dot(tangent, unit(subtract(path.points[leg + 1], path.points[leg])));
        for (int copies = mitre > 1.1 ? 2 : 1; copies > 0; copies--) /* a corner is a crease */
            for (const vec *at = section.points; at < section.points + section.count; at++)
                *next++ = advance(advance(path.points[i], side, at->x), cross(side, tangent),
                                  at->y * mitre);
    }
    add_grid(to, points, section.count, (int)(next - points) / section.count);
    free(points);
}

void add_tube(part *to, profile path, vec side, double half_depth, double half_width) {
    double d = half_depth, w = half_width;
    add_sweep(to, path, side, PROFILE({-d, 0, 0}, {0, w, 0}, {d, 0, 0}, {0, -w, 0}, {-d, 0, 0}));
}

const part *parts_end(const model *shape) {
    const part *end = shape->parts;
    while (end < shape->parts + MAX_PARTS && end->material)
        end++;
    return end;
}

const char *part_name(const part *of) {
    return of->name ? of->name : of->material;
}

void free_model(model *shape) {
    for (const part *each = shape->parts; each < parts_end(shape); each++) {
        free(each->vertices);
        free(each->triangles);
    }
}

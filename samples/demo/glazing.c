#include "glazing.h"

#include "assets.h"
#include "material.h"
#include "model_files.h"
#include "noise.h"

enum {
    RING_STEPS = 20
};

const window side_window = {"side_window", {1.2, 2.0, 6.2, 2.6}, 2, 6, {0.30, 0.62, -0.725}, 0.14};
const window great_window = {
    "great_window", {2.3, 2.5, 5.7, 3.75}, 4, 12, {-0.2, 0.68, -0.7}, 0.17};

vec arch_point(arch shape, double t) {
    double center = shape.radius - shape.half_width, angle = t * acos(center / shape.radius);
    return VEC(center - shape.radius * cos(angle), shape.spring + shape.radius * sin(angle), 0);
}

profile arch_outline(arch shape, vec points[ARCH_POINTS]) {
    for (int i = 0; i <= ARCH_STEPS + 1; i++) {
        points[i] =
            i ? arch_point(shape, (i - 1.0) / ARCH_STEPS) : VEC(-shape.half_width, shape.sill, 0);
        points[ARCH_POINTS - 1 - i] = VEC(-points[i].x, points[i].y, 0);
    }
    return (profile){points, ARCH_POINTS};
}

/* How far inside the arch a point is. */
static double arch_inset(arch shape, double x, double y) {
    double across = fabs(x) + shape.radius - shape.half_width, above = fmax(y - shape.spring, 0);
    return fmin(shape.radius - sqrt(across * across + above * above), y - shape.sill);
}

vec window_middle(const window *of) {
    return VEC(0, (of->opening.sill + arch_point(of->opening, 1).y) / 2, GLASS_Z);
}

/* The tracery: a row of lancets under a rose, which is a hub ringed by round petals. */
typedef struct tracery {
    arch lancet;
    vec rose;
    double rose_radius, petal_radius, petal_orbit, hub_radius;
} tracery;

static tracery tracery_of(const window *of) {
    arch opening = of->opening;
    double half = opening.half_width / of->lancets, radius = opening.half_width * 0.74;
    double center = opening.radius - opening.half_width, reach = opening.radius - radius;
    vec rose = {0, opening.spring + sqrt(reach * reach - center * center), 0};
    double sine = sin(PI / of->petals), orbit = radius / (1 + sine);
    double lancet_spring = rose.y - radius - half * (of->lancets == 2 ? 1.2 : 1.7);
    return (tracery){{half, opening.sill, lancet_spring, 2.2 * half},
                     rose,
                     radius,
                     orbit * sine,
                     orbit,
                     orbit * (1 - sine)};
}

static double lancet_x(const window *of, int lancet) {
    return of->opening.half_width * ((2 * lancet + 1.0) / of->lancets - 1);
}

static vec around(vec center, double radius, double turns) {
    return advance(center, VEC(sin(2 * PI * turns), cos(2 * PI * turns), 0), radius);
}

static void add_ring(part *to, vec center, double radius, int steps, double thickness) {
    vec points[RING_STEPS + 1];
    for (int i = 0; i <= steps; i++)
        points[i] = around(center, radius, (double)i / steps);
    add_tube(to, (profile){points, steps + 1}, VEC(0, 0, 1), 2 * thickness, thickness);
}

void add_tracery(part *to, const window *of) {
    tracery bars = tracery_of(of);
    vec points[ARCH_POINTS];
    for (int i = 0; i < of->lancets; i++) {
        to->origin = VEC(lancet_x(of, i), 0, GLASS_Z);
        arch lancet = bars.lancet;
        lancet.half_width -= 0.02; /* neighbours' jambs stand side by side */
        add_tube(to, arch_outline(lancet, points), VEC(0, 0, 1), 0.12, 0.06);
    }
    to->origin = VEC(0, 0, GLASS_Z);
    add_ring(to, bars.rose, bars.rose_radius, RING_STEPS, 0.08);
    add_ring(to, bars.rose, bars.hub_radius * (of->petals > 6 ? 0.36 : 0.95), 12, 0.04);
    for (int i = 0; i < of->petals; i++) {
        add_ring(to, around(bars.rose, bars.petal_orbit, (double)i / of->petals),
                 bars.petal_radius - 0.015, 10, 0.045);
        double between = (i + 0.5) / of->petals;
        if (of->petals > 6)
            add_tube(to,
                     PROFILE(around(bars.rose, bars.hub_radius * 0.36, between),
                             around(bars.rose, bars.petal_orbit * 0.95, between)),
                     VEC(0, 0, 1), 0.07, 0.04);
    }
    to->origin = grey(0);
}

static const vec RUBY = {0.92, 0.16, 0.16}, GOLD = {1, 0.76, 0.28}, COBALT = {0.14, 0.3, 0.92};
static const vec AZURE = {0.36, 0.62, 1}, FROST = {0.68, 0.85, 1}, EMERALD = {0.2, 0.72, 0.56};

static vec leaded(vec glass, double distance_to_lead) {
    return scale(glass, 0.1 + 0.9 * ramp(0.004, 0.018, fabs(distance_to_lead)));
}

/* Diamond panes, each a slightly different glass. */
static vec quarries(double x, double y, vec dark, vec pale) {
    double a = x * 5.5 + y * 3.6 + 100, b = x * 5.5 - y * 3.6 + 100;
    double edge = fmin(0.5 - fabs(fraction(a) - 0.5), 0.5 - fabs(fraction(b) - 0.5));
    vec glass = scale(mix(dark, pale, chance((int)a, (int)b, 20)),
                      0.75 + 0.25 * chance((int)a, (int)b, 21));
    return leaded(glass, edge / 6.5 + 0.004);
}

static vec lancet_glass(const tracery *bars, double x, double y, int lancet) {
    double inset = arch_inset(bars->lancet, x, y);
    if (inset < 0.075)
        return grey(0);
    if (inset < 0.15)
        return leaded(
            leaded((int)(y * 4) % 3 ? COBALT : GOLD, (0.5 - fabs(fraction(y * 4) - 0.5)) / 4),
            0.15 - inset);
    /* A quatrefoil medallion in each panel. */
    double panel = 1.1, along = (y - bars->lancet.sill) / panel,
           up = (fraction(along) - 0.5) * panel;
    double lobe = 0.19 - fmin(hypot(fabs(x) - 0.17, up), hypot(x, fabs(up) - 0.17)),
           heart = 0.13 - fabs(x) - fabs(up);
    vec glass = quarries(x, y, AZURE, FROST);
    if (y - up < bars->lancet.spring + 0.25) {
        vec field = ((int)along + lancet) % 2 ? RUBY : COBALT;
        if (lobe > 0)
            glass = lobe < 0.045 || heart > 0 ? GOLD : leaded(field, (fabs(x) - fabs(up)) * 0.7);
        glass = leaded(leaded(leaded(glass, lobe), lobe - 0.045), heart);
    }
    return leaded(leaded(glass, inset - 0.15), (panel / 2 - fabs(up)) * 0.7);
}

static vec rose_glass(const window *of, const tracery *bars, double x, double y) {
    double radius = hypot(x, y), turns = fraction(atan2(x, y) / (2 * PI)) * of->petals;
    int petal = (int)(turns + 0.5);
    double from_petal = length(
        subtract(VEC(x, y, 0), around(grey(0), bars->petal_orbit, (double)petal / of->petals)));
    double in_petal = from_petal / bars->petal_radius, in_hub = radius / bars->hub_radius;
    if (fabs(from_petal - bars->petal_radius) < 0.05 || radius > bars->rose_radius - 0.08)
        return grey(0);
    if (in_petal < 1)
        return leaded(in_petal < 0.38 ? GOLD
                      : petal % 2     ? RUBY
                                      : AZURE,
                      (in_petal - 0.38) * bars->petal_radius);
    if (in_hub < 0.36)
        return leaded(in_hub < 0.17 ? RUBY : GOLD, (in_hub - 0.17) * bars->hub_radius);
    double ray = fabs(turns - petal), leaf = 0.36 * sin(PI * saturate((in_hub - 0.4) / 0.58)) - ray;
    return leaded(leaded(leaf > 0 ? (petal % 2 ? FROST : EMERALD) : COBALT, leaf * radius * 0.5),
                  (0.5 - ray) * radius * 0.25);
}

/* Black where there is stone. */
static vec glass_at(const window *of, double x, double y) {
    if (arch_inset(of->opening, x, y) < 0)
        return grey(0);
    tracery bars = tracery_of(of);
    int lancet = (int)((x / of->opening.half_width + 1) / 2 * of->lancets);
    if (arch_inset(bars.lancet, x - lancet_x(of, lancet), y) > -0.05)
        return lancet_glass(&bars, x - lancet_x(of, lancet), y,
                            lancet < of->lancets / 2 ? lancet : of->lancets - 1 - lancet);
    if (hypot(x, y - bars.rose.y) < bars.rose_radius + 0.08)
        return rose_glass(of, &bars, x, y - bars.rose.y);
    return quarries(x, y, COBALT, AZURE);
}

static rgba pane_color(double u, double v, const void *context) {
    const window *of = context;
    double top = arch_point(of->opening, 1).y;
    vec glass =
        glass_at(of, (2 * u - 1) * of->opening.half_width, top + v * (of->opening.sill - top));
    return (rgba){
        scale(glass, (of == &great_window ? 1.3 : 1.05) - 0.22 * v + 0.25 * clouds(u, v, 5, 3, 22)),
        1};
}

/* The glass as its spot sees it, paled and cooled so that the floor reads as moonlit. */
static rgba gobo_color(double u, double v, const void *context) {
    const window *of = context;
    vec back = unit(of->to_moon), right = unit(cross(VEC(0, 1, 0), back)), up = cross(back, right);
    vec spot = advance(window_middle(of), back, MOON_DISTANCE), sum = {0};
    for (int sample = 0; sample < 4; sample++) {
        double x = 2 * u - 1 + 0.005 * cos(sample * PI / 2 + 0.5),
               y = 2 * v - 1 + 0.005 * sin(sample * PI / 2 + 0.5);
        vec ray = advance(advance(scale(back, -1), right, x * of->zoom), up, y * of->zoom);
        vec hit = advance(spot, ray, (GLASS_Z - spot.z) / ray.z);
        sum = advance(sum, glass_at(of, hit.x, hit.y), 0.25);
    }
    return (rgba){mix(sum, grey(fmax(sum.x, sum.z)), 0.15), 1};
}

static rgba dark_glass(double u, double v, const void *context) {
    return (rgba){scale(pane_color(u, v, context).rgb, 0.1), 1};
}

static void make_pane(const window *of, int width) {
    char name[64], units[128];
    snprintf(name, sizeof name, "%s_gobo", of->name);
    paint(name, TGA_RGBA, 256, 256, gobo_color, of);
    snprintf(name, sizeof name, "%s_illum", of->name);
    paint(name, DDS_BC1, width, 1024, pane_color, of);
    snprintf(units, sizeof units, TEXTURE_UNIT(Illumination, "%s.dds"), name);

    snprintf(name, sizeof name, "%s_glass", of->name);
    paint(name, DDS_BC1, 32, 64, dark_glass, of);
    save_material(&(material){.name = name, .units = units});
    model pane = {name, {{.material = name}}};
    double x = of->opening.half_width, low = of->opening.sill, high = arch_point(of->opening, 1).y;
    add_grid(pane.parts,
             (const vec[]){
                 {-x, low, GLASS_Z}, {x, low, GLASS_Z}, {-x, high, GLASS_Z}, {x, high, GLASS_Z}},
             2, 2);
    save_collada(&pane, COLLADA_1_3);
}

void make_glazing(void) {
    make_pane(&side_window, 256);
    make_pane(&great_window, 512);
}

// Six vertices that make a counter-clockwise rectangle; rect_constants in C.
layout(push_constant) uniform Rect {
    vec4 box;
    vec4 color;
    vec4 depth;
} rect;

#ifdef VERTEX
// From (0, 0) at the bottom left to (1, 1) at the top right.
vec2 place_corner() {
    vec2 corner = vec2((0x16 >> gl_VertexIndex) & 1, (0x34 >> gl_VertexIndex) & 1);
    gl_Position = vec4(rect.box.xy * (1.0 - corner) + rect.box.zw * corner,
                       rect.depth.x * (1.0 - corner.x) + rect.depth.y * corner.x, 1.0);
    return corner;
}

#ifndef OWN_VERTEX_MAIN
void main() {
    place_corner();
}
#endif
#endif

// The vertex stage of a triangle that covers the viewport, at the far plane.
#ifdef VERTEX
void main() {
    gl_Position =
        vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
#endif

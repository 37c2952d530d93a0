#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 0) flat out uint value;

void main() {
    gl_Position = vec4((float(COLUMN) + corner.x) / 4.0 - 1.0, corner.y, 0.0, 1.0);
    value = VALUE + uint(corner.z);
}
#endif

#ifdef FRAGMENT
layout(location = 0) flat in uint value;
layout(location = 0) out uint result;

void main() {
    result = value;
}
#endif

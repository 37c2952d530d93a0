// What every variant's shader does with its `constants` and `material`. See workload.c.
#ifdef VERTEX
layout(location = 0) in vec3 corner; // x, y and the shape's shade
layout(location = 0) flat out vec4 color;

void main() {
    vec4 point = vec4(corner.xy, 0.0, 1.0);
    gl_Position = vec4(dot(constants.to_x, point), dot(constants.to_y, point), 0.0, 1.0);
    color = constants.color + constants.bias + corner.z;
}
#endif

#ifdef FRAGMENT
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    result = (color + material.tint) / 255.0;
}
#endif

struct Ray {
    vec4 origin, direction; // and the interval's ends
};

struct Hit {
    float distance;
    uint primitive;
    vec2 weights;
};

const Hit MISS = Hit(-1.0, 0u, vec2(0.0));

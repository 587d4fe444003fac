// What the pencil will trace, as luminosity: top faces in red, sides in green, the stem in blue.
uniform bool stem;
in vec3 normal;
flat in vec3 finish;
out vec4 color;

const float TOP = 0.85, LEFT = 0.45, RIGHT = 0.9;
const float BETWEEN_CUBES = 0.2;  // a small step, so a light line

void main() {
    float shade = 1.0 - BETWEEN_CUBES * finish.y;
    float side = (normal.x > 0.5 ? LEFT : RIGHT) * shade;
    bool top = normal.z > 0.5;
    if (stem && top) discard;
    // With no alpha, the stem is added to the roots without hiding them.
    color = stem ? vec4(0.0, 0.0, side, 0.0) : top ? vec4(TOP * shade, 0, 0, 1) : vec4(0, side, 0, 1);
}

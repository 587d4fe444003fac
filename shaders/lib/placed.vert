// A quad in the subject's units.
#include "lib/fit.glsl"

in vec2 place;
in vec2 corner;
out vec2 within;  // from 0 to 1

void main() {
    within = 0.5 + 0.5 * corner;
    gl_Position = to_tile(subject_to_uv(place), 0.0);
}

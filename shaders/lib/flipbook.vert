// Triangles that a camera has seen already. Those of other frames are put out of sight.
#include "lib/fit.glsl"

uniform vec2 nearness;  // the middle of its range, and the whole range
uniform vec2 frames;    // in a second, and in all

in vec4 place;  // right, up, nearness, frame
in vec4 paint;
out vec4 light;

void main() {
    light = paint;
    bool shows = place.w == floor(mod(floor(time * frames.x + 0.001) + 0.5, frames.y));
    gl_Position = shows ? to_tile(subject_to_uv(place.xy), 0.9 * (nearness.x - place.z) / nearness.y) : vec4(2.0, 2.0, 2.0, 1.0);
}

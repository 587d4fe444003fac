// A mesh within a ball of radius 1, turned about the vertical and then tilted toward the eye.
#include "lib/fit.glsl"

uniform mat3 camera;
uniform float closeness;     // 1 over the distance to the eye, or 0 for a parallel view
uniform vec2 escherly_turn;  // the two angles, which the player sets

in vec3 place;
in vec3 paint;
out vec4 light;

vec2 turned(vec2 point, float angle) {
    return cos(angle) * point + sin(angle) * vec2(-point.y, point.x);
}

void main() {
    light = vec4(paint, 1.0);
    vec3 seen = camera * vec3(turned(place.xy, escherly_turn.x), place.z);
    seen.yz = turned(seen.yz, escherly_turn.y);
    seen /= max(1.0 - closeness * seen.z, 0.01);
    gl_Position = to_tile(subject_to_uv(seen.xy), -0.2 * seen.z);
}

// One instance is one oscillator: a disc that swells toward phase π.
#include "lib/fit.glsl"
#include "lib/palette.glsl"
#include "lib/phases.glsl"

in vec2 corner;
in vec2 center;
uniform vec2 radii;

out vec2 offset;  // from the centre, in pixels
flat out float radius;
flat out vec3 light;

void main() {
    float theta = phase(gl_InstanceID);
    radius = mix(radii.x, radii.y, 0.5 - 0.5 * cos(theta)) * pixels_per_unit();
    offset = corner * (radius + 1.0);
    light = palette_color(theta / 6.28318531, 1.0);
    gl_Position = to_tile(subject_to_uv(center) + offset / resolution, 0.0);
}

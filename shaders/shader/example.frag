// A logarithmic spiral in the piece's palette. Edit this, or paste in your own.
#include "lib/color.glsl"
#include "lib/palette.glsl"

void main() {
    vec2 point = (uv - 0.5) * resolution / min(resolution.x, resolution.y);
    float hue = log(length(point) + 1e-4) + atan(point.y, point.x) / 3.14159265 - 0.25 * time;
    color = vec4(to_srgb(palette_color(hue, 1.0)), 1.0);
}

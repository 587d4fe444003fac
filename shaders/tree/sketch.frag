// Pencil strokes for each channel of the roots: dark where luminosity changes. A hand never
// follows a line twice the same way, so each of several passes wanders and presses differently.
#include "lib/noise.glsl"
#include "lib/pixel.glsl"

uniform sampler2D roots;
uniform vec4 sketch_bounds;
out vec4 color;

const int PASSES = 3;
const vec3 WANDER = vec3(0.045, 0.10, 0.16);     // in steps
const vec3 WAVINESS = vec3(0.9, 0.55, 0.33);
const vec3 HALF_WIDTH = vec3(0.055, 0.036, 0.028);
const vec3 PRESSURE = vec3(1.3, 0.7, 0.5);
const float HATCHES = 3.6;                       // to a step

vec3 luminosity(vec2 point) {
    return textureLod(roots, (point - sketch_bounds.xy) / (sketch_bounds.zw - sketch_bounds.xy), 0.0).rgb;
}

void main() {
    vec2 point = mix(sketch_bounds.xy, sketch_bounds.zw, tile_uv());
    vec3 blank = vec3(1.0);
    for (int i = 0; i < PASSES; i++) {
        vec4 hand = smooth_noise(point * WAVINESS[i] + 17.0 * float(i));
        vec2 at = point + WANDER[i] * hand.xy, reach = vec2(HALF_WIDTH[i] * (1.0 + 0.5 * hand.z), 0.0);
        vec3 across = luminosity(at + reach) - luminosity(at - reach);
        vec3 up = luminosity(at + reach.yx) - luminosity(at - reach.yx);
        vec3 slope = sqrt(across * across + up * up);
        blank *= 1.0 - clamp(1.5 * slope, 0.0, 0.9) * min(PRESSURE[i] * (0.8 + 0.55 * hand.w), 1.0);
    }

    // Sides are hatched, the shaded ones more heavily, and the hatching strays over the lines.
    vec4 hand = smooth_noise(point * 1.7 + 40.0);
    float along = dot(point, vec2(0.8, -0.6)) * HATCHES + 0.3 * hand.x;
    float hatch = smoothstep(0.1, 0.9, sin(6.2831853 * along)) * (0.65 + 0.35 * hand.w);
    vec3 under = luminosity(point + 0.07 * hand.yz);
    blank.gb *= 1.0 - 0.85 * hatch * under.gb * sqrt(under.gb);
    color = vec4(1.0 - blank, 1.0);
}

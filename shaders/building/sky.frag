// The pass called "subject" before a sky: with a sun and clouds, or at NIGHT a moon and stars.
#include "lib/finish.glsl"

#ifndef NIGHT
#define NIGHT 0
#endif

uniform sampler2D subject;
uniform vec3 sky[3];     // overhead, the horizon, and the sun
uniform float sun_side;  // -1 for left, or 1
uniform float weather;   // a whole number that seeds the clouds and stars
out vec4 color;

float chance(vec2 cell, int which) {
    return hash(ivec2(cell) + ivec2(int(weather), 1000 * which));
}

// The distance from a cloud of three puffs on a flat base, about 2 wide.
float cloud(vec2 point) {
    float bank = length(vec2(max(abs(point.x) - 0.85, 0.0), point.y - 0.17)) - 0.17;
    float puffs = min(length(point - vec2(0.12, 0.36)) - 0.42, length(point - vec2(-0.42, 0.26)) - 0.3);
    return max(min(bank, puffs), -point.y);
}

void main() {
    // From -1 to 1 across the picture's shorter side.
    float pixel = 2.0 / min(resolution.x, resolution.y);
    vec2 point = (frame_pixel() - 0.5 * resolution) * pixel, from_sun = point - vec2(sun_side, 1.0) * (0.6 + 0.16 * vec2(chance(vec2(9), 1), chance(vec2(9), 2)));
    vec3 light = mix(sky[1], sky[0], smoothstep(-1.3, 1.0, point.y));
    light = mix(light, sky[2], (NIGHT == 1 ? 0.03 : 0.3) * exp(-4.5 * length(from_sun)));
    float sun = length(from_sun) - 0.1;
#if NIGHT
    vec2 cell = floor(9.0 * point), star = (cell + 0.1 + 0.8 * vec2(chance(cell, 1), chance(cell, 2))) / 9.0;
    float radius = 0.005 * pow(chance(cell, 3), 3.0) * smoothstep(-0.6, 0.3, point.y) * step(0.05, sun);
    light = mix(light, sky[2], clamp(0.5 + (radius - length(point - star)) / pixel, 0.0, min(1.0, radius / pixel)));
    sun = max(sun, 0.088 - length(from_sun - vec2(-0.045 * sun_side, 0.025)));
#endif
    light = mix(light, sky[2], clamp(0.5 - sun / pixel, 0.0, 1.0));
#if !NIGHT
    for (int number = 0; number < 3; number++) {
        vec2 which = vec2(number, 0), middle = vec2((number == 1 ? 1.0 : -1.0) * sun_side, 0.8 - 0.4 * float(number));
        middle *= vec2(0.56 + 0.1 * float(number) + 0.08 * chance(which, 1), 1.0 - 0.15 * chance(which, 2));
        float size = 0.1 + 0.06 * chance(which, 3), facing = sign(chance(which, 4) - 0.5);
        light = mix(light, sky[2], 0.4 * clamp(0.5 - size * cloud((point - middle) * vec2(facing, 1.0) / size) / pixel, 0.0, 1.0));
    }
#endif
    color = dither(finish(over(texture(subject, tile_uv()), vec4(light, 1.0))));
}

// Faint patterns on stone, water and grass. Lengths are in the building's units.
#include "lib/hash.glsl"

const int BRICKS = 1, FLAGSTONES = 2, RIPPLES = 3, FLOWERS = 4, STREAKS = 5;

// The share of a pixel that a shape covers, from the distance to its edge, which is negative inside.
float covered(float distance_out, float pixel) {
    return clamp(0.5 - distance_out / pixel, 0.0, 1.0);
}

vec3 patterned(vec3 light, vec2 place, int pattern) {
    float pixel = length(fwidth(place));
    vec2 size = pattern == BRICKS ? vec2(0.56, 0.28) : pattern == STREAKS ? vec2(0.17, 2.3) : vec2(1.0);
    if (pattern == BRICKS) place.x += 0.5 * size.x * floor(place.y / size.y);
    if (pattern == STREAKS) place.y += size.y * hash(ivec2(floor(place.x / size.x), 7));
    if (pattern == RIPPLES) place = vec2(place.x - place.y, 1.7 * (place.x + place.y)) * 0.7;
    if (pattern == FLOWERS) place *= 2.4;
    ivec2 cell = ivec2(floor(place / size));
    vec2 within = (fract(place / size) - 0.5) * size, to_edge = 0.5 * size - abs(within);
    float chance = hash(cell), stone = covered(0.018 - min(to_edge.x, to_edge.y), pixel);
    if (pattern == BRICKS) return light * (1.0 + stone * (0.05 * chance + 0.13 * (step(0.88, chance) - step(chance, 0.14))));
    if (pattern == FLAGSTONES) return light * (0.88 + stone * (0.09 + 0.11 * float((cell.x + cell.y) & 1)));
    float mark = 0.0;
    if (pattern == RIPPLES) mark = 0.4 * step(0.5, chance) * covered(max(abs(within.y - 0.07 * sin(16.0 * within.x)) - 0.045, abs(within.x) - 0.3), 2.0 * pixel);
    if (pattern == FLOWERS) mark = 0.6 * step(0.78, chance) * covered(length(within + 0.6 * fract(chance * vec2(17.0, 91.0)) - 0.3) - 0.11, 2.4 * pixel);
    if (pattern == STREAKS) mark = 0.55 * covered(abs(within.x) - 0.05 * to_edge.y, pixel);
    return mix(light, vec3(1.0), mark);
}

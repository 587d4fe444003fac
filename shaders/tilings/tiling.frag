// Each point is folded into one cell of the tiling, where a map says which tile it is on.
#include "lib/complex.glsl"
#include "lib/finish.glsl"
#include "lib/table.glsl"

#define PLANE 0
#define SPIRAL 1
#define DISC 2
#ifndef GEOMETRY
#define GEOMETRY DISC
#define SAMPLES 4
#define IN_TONES 1
#endif

uniform sampler2D owners;  // over the cell: a row of `copies`, in red and green
uniform sampler2D copies;  // in rows of 8: six for `on_tile`, and a colour's number
uniform sampler2D art;     // in tones, how much ink and how much highlight; or a square for each colour
uniform vec3 ramps[24];    // for each colour: its highlight, itself and its shade
uniform vec3 ink, mean;
uniform vec4 background;
uniform float period;
uniform vec3 art_box;      // the art's bottom left corner and its width, in the tile's units
uniform float art_scale;   // the art's width over a unit of the view, where that is plain
out vec4 color;

struct Folded {
    vec2 place;      // in the cell, from 0 to 1
    float magnified; // how much smaller the tiles are here than `art_scale` says
    int recolored;   // three bits for each colour: the one that it has become
};

const int SAME_COLORS = 16434824;  // 76543210 in octal

vec2 divided(vec2 a, vec2 b) {
    return product(a, b * vec2(1.0, -1.0)) / (dot(b, b) + 1e-20);
}

#if GEOMETRY == DISC
#include "tilings/disc.glsl"
#else
uniform mat2 to_cell;
uniform vec2 glide;
uniform float spread;

// Where a place in the cell lies on the tile, and a further factor for `magnified`.
vec3 on_tile(vec2 place, vec3 one, vec3 other) {
    return vec3(dot(vec3(place, 1.0), one), dot(vec3(place, 1.0), other), 1.0);
}

Folded folded(vec2 z) {
    float magnified = 1.0;
#if GEOMETRY == SPIRAL
#if POLES == 2
    vec2 far = vec2(spread, 0.0) - z;
    magnified = 2.0 * spread / (dot(far, far) + 1e-12);
    z = divided(z + vec2(spread, 0.0), far);
#endif
    z.x += 1e-15;  // atan(0, 0) is undefined
    magnified /= length(z);
    z = vec2(log(length(z)), atan(z.y, z.x));
#endif
    return Folded(fract(to_cell * z - fract(time / period) * glide), magnified, SAME_COLORS);
}
#endif

vec3 light_at(vec2 z, float pixel) {
    Folded found = folded(z);
    ivec2 texels = textureSize(owners, 0);
    vec2 bytes = texelFetch(owners, clamp(ivec2(found.place * vec2(texels)), ivec2(0), texels - 1), 0).rg;
    int row = 8 * int(dot(bytes, vec2(255.0, 65280.0)) + 0.5);
    vec3 there = on_tile(
        found.place,
        vec3(entry(copies, row), entry(copies, row + 1), entry(copies, row + 2)),
        vec3(entry(copies, row + 3), entry(copies, row + 4), entry(copies, row + 5)));
    vec2 uv = (there.xy - art_box.xy) / art_box.z;
    float footprint = pixel * art_scale * found.magnified * there.z;
    vec2 art_size = vec2(textureSize(art, 0));
    float level = log2(footprint * art_size.y) - (SAMPLES > 1 ? 0.6 : 0.0);
    int number = (found.recolored >> 3 * int(entry(copies, row + 6))) & 7;
#if IN_TONES
    vec2 tone = textureLod(art, uv, level).rg;
    vec3 base = ramps[3 * number + 1], shade = ramps[3 * number + 2];
    vec3 srgb = base + tone.g * (ramps[3 * number] - base) + min(2.0 * tone.r, 1.0) * (shade - base) + max(2.0 * tone.r - 1.0, 0.0) * (ink - shade);
#else
    vec3 srgb = textureLod(art, vec2((uv.x + float(number)) * art_size.y / art_size.x, uv.y), level).rgb;
#endif
    // Tiles of a few pixels would sparkle, so they melt into their mean.
    return to_linear(mix(srgb, mean, smoothstep(0.1, 0.4, footprint)));
}

void main() {
    float half_side = 0.5 * min(resolution.x, resolution.y);
    vec2 z = (frame_pixel() - 0.5 * resolution) / half_side;
    float pixel = 1.0 / half_side;
    vec3 light = vec3(0.0);
    vec2 offset = SAMPLES > 1 ? vec2(0.125, 0.375) : vec2(0.0);
    for (int n = 0; n < SAMPLES; n++) {
        light += light_at(z + offset / half_side, pixel) / float(SAMPLES);
        offset = vec2(-offset.y, offset.x);
    }
#if GEOMETRY == DISC
    color = finish(rimmed(light, length(z), pixel));
#else
    color = finish(vec4(light, 1.0));
#endif
}

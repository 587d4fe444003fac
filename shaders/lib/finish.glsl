// The last step of a picture.
#include "lib/color.glsl"
#include "lib/hash.glsl"
#include "lib/pixel.glsl"

// Premultiplied light to sRGB with straight alpha.
vec4 finish(vec4 light) {
    return vec4(to_srgb(light.rgb / max(light.a, 1e-4)), light.a);
}

// Breaks up the bands that eight bits would leave in a gradient. An exact colour stays exact.
vec4 dither(vec4 srgb) {
    return vec4(srgb.rgb + 0.9 * (hash(ivec2(frame_pixel())) - 0.5) / 255.0, srgb.a);
}

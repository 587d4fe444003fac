// The last step of a picture: premultiplied light to dithered sRGB with straight alpha.
#include "lib/color.glsl"
#include "lib/hash.glsl"
#include "lib/pixel.glsl"

// Under one level from end to end, so that a flat colour stays flat.
const float DITHER = 0.8 / 255.0;

vec4 finish(vec4 light) {
    vec3 srgb = to_srgb(light.rgb / max(light.a, 1e-4));
    return vec4(srgb + DITHER * (hash(ivec2(frame_pixel())) - 0.5), light.a);
}

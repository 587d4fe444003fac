// The picture at MAP(z), from four samples. escherly_nb/droste/warp.py does the same.
#include "droste/map.glsl"
#include "lib/pixel.glsl"

#define MIRROR 0
#define REPEAT 1
#define TRANSPARENT 3

#include "droste/image.glsl"
uniform vec2 image_size;  // a browser may hold it at a coarser level
uniform int outside;
out vec4 color;

vec4 sample_at(vec2 pixel) {
    float gap = 1.0 / min(resolution.x, resolution.y), unit = 0.5 * min(image_size.x, image_size.y);
    vec2 z = (2.0 * pixel - resolution) * gap;
    vec4 w = unit * mapped(vec4(z, gap, 0));
    float footprint = min(max(modulus(w.zw), unit * modulus(mapped(vec4(z, 0, gap)).zw)), 1e5);
    vec2 uv = 0.5 + w.xy / image_size;
    if (outside == MIRROR) uv = abs(uv - 2.0 * round(0.5 * uv));
    if (outside == REPEAT) uv = fract(uv);
    if (outside == TRANSPARENT && uv != clamp(uv, 0.0, 1.0)) return vec4(0);
    uv = clamp(uv, 0.0, 1.0);
    float lost = round(log2(image_size.x / float(textureSize(image, 0).x)));
    float level = floor(log2(max(0.7 * footprint, 1.0))) - lost;
    vec2 a = 0.25 * footprint / image_size, b = vec2(a.x, -a.y);
    return 0.25 * (image_at(uv + a, level) + image_at(uv - a, level) + image_at(uv + b, level) + image_at(uv - b, level));
}

void main() {
    color = vec4(0);
    for (int n = 0; n < 4; n++) color += 0.25 * sample_at(frame_pixel() + 0.5 * vec2(n % 2, n / 2) - 0.25);
    color.rgb /= max(color.a, 1e-4);
}

// The intro only: colour spreads from the foot of the tree, sometimes behind a chromatic burst.
#include "lib/color.glsl"
#include "lib/fit.glsl"
#include "lib/hash.glsl"
#include "lib/pixel.glsl"

#ifndef BURST
#define BURST 1
#endif

uniform sampler2D composition;
uniform sampler2D silhouette;
uniform sampler2D subject;
uniform vec2 coloring;
uniform vec4 background;
uniform bool plain;  // whether the user chose that background
out vec4 color;

const float SOFTNESS = 0.55;  // of the spreading edge, in heights of the frame
const float THROW = 0.38;
const vec2 BURST_CENTER = vec2(0.5, 0.55);
const int TAPS = 16;

void main() {
    vec4 picture = texelFetch(composition, ivec2(gl_FragCoord.xy), 0);
    vec3 light = to_linear(picture.rgb);
    vec2 point = uv_to_subject(frame_uv()), extent = bounds.zw - bounds.xy;
    float progress = clamp((time - coloring.x) / (coloring.y - coloring.x), 0.0, 1.0);
    float radius = min(length(point) / extent.y, 1.0);
    float arrived = smoothstep(0.0, SOFTNESS, progress * (1.0 + SOFTNESS) - radius);
    // On a chosen background only the tree is grey, so that the picture matches a page round it.
    if (plain) {
        float tree = textureLod(subject, tile_uv(), 0.0).a;
        arrived = max(arrived, (1.0 - tree) * background.a);
    }
    light = mix(vec3(luminance(light)), light, arrived);

    if (BURST == 1) {
        // Neighbouring tiles are out of reach, so the rays come from the whole silhouette,
        // thrown outward: red farthest and violet least, as by a prism.
        vec2 centered = (point - bounds.xy) / extent - BURST_CENTER;
        float wave = sin(3.14159265 * smoothstep(0.3, 1.0, progress));
        float jitter = hash(ivec2(frame_pixel()));
        vec3 rays = vec3(0.0);
        for (int tap = 0; tap < TAPS; tap++) {
            float along = (float(tap) + jitter) / float(TAPS);
            vec2 from = BURST_CENTER + centered * (1.0 - THROW * wave * along);
            vec3 spectrum = 0.5 + 0.5 * cos(6.2831853 * (0.85 * along - vec3(0.85, 0.5, 0.17)));
            rays += spectrum * vec3(1.15, 0.7, 1.5) * textureLod(silhouette, from, 0.0).a;
        }
        rays *= 2.0 * wave / float(TAPS) * (1.0 - 0.8 * textureLod(silhouette, BURST_CENTER + centered, 0.0).a);
        rays *= smoothstep(2.0, 9.0, point.y);
        // On pale ground, where added light would not show, they tint instead.
        light = light * (1.0 + 0.9 * (rays - max(rays.r, max(rays.g, rays.b)))) + 0.45 * rays * rays;
    }
    color = vec4(to_srgb(light), picture.a);
}

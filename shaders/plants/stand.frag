// The pass called "subject" against a glow, on a patch of ground that takes its shadow.
#include "lib/finish.glsl"
#include "lib/fit.glsl"
#include "plants/motion.glsl"

#ifndef GROUND
#define GROUND 1
#endif

uniform sampler2D subject;
uniform sampler2D soft_shadow;
uniform vec4 background;
uniform float glow;
uniform vec3 ground;
uniform vec3 shade;
uniform mat3 camera;
uniform vec2 patch_middle;
uniform float patch_radius;
uniform float foot;  // the radius of what stands on the ground
out vec4 color;

void main() {
    vec2 point = uv_to_subject(frame_uv());
    vec2 off_center = (point - 0.5 * (bounds.xy + bounds.zw)) / (bounds.z - bounds.x + bounds.w - bounds.y);
    vec3 behind = mix(background.rgb, ground, glow * exp(-14.0 * dot(off_center, off_center)));

#if GROUND
    vec2 on_ground = inverse(mat2(camera)) * point;
    vec2 on_patch = (on_ground - patch_middle) / patch_radius;
    float within = 1.0 - smoothstep(0.45, 1.0, length(on_patch));
    float shadow = texture(soft_shadow, 0.5 + 0.5 * on_patch).a;
    float grown = smoothstep(0.3, 1.0, front());
    shadow = mix(shadow, 1.3, 0.8 * grown * exp(-length(on_ground) / (2.2 * foot + 0.01)));
    behind = mix(behind, mix(ground, shade, 0.62 * shadow + 0.08), within);
#endif
    color = dither(finish(over(texture(subject, tile_uv()), vec4(behind, 1.0))));
}

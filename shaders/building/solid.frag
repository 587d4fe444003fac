// Paint that is lit already. With LIT it has patterns, corners darken, and the light grows toward the top.
#ifndef LIT
#define LIT 1
#define PAINTED 1
#endif

in vec3 seen;
flat in vec4 finish;
out vec4 color;

#if LIT
#include "building/patterns.glsl"

in vec4 in_pattern;
uniform sampler2D occlusion;
uniform vec3 shade;  // the light that is left in the deepest corner
#endif

void main() {
    vec3 light = finish.rgb;
#if LIT
    light = patterned(light, in_pattern.xy, int(in_pattern.z + 0.5));
    light *= mix(vec3(1.0), shade, 0.85 * min(in_pattern.w * in_pattern.w, 1.0));
    light *= mix(vec3(1.0), shade, texture(occlusion, seen.xy).r);
    light *= mix(mix(vec3(1.0), shade, 0.16), vec3(1.06, 1.03, 0.98), smoothstep(0.1, 0.75, seen.y));
#endif
    color = vec4(light, 1.0) * float(PAINTED);
}

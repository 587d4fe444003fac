// The tree on its ground, with a shadow, against the sky.
#include "lib/finish.glsl"
#include "lib/fit.glsl"

uniform sampler2D subject;
uniform sampler2D shadow;
uniform vec4 shadow_bounds;
uniform vec2 foot;  // where the stem meets the ground
uniform vec3 ground;
uniform vec4 background;
out vec4 color;

const vec2 SHADOW_FALL = vec2(0.30, 0.17);  // where the shadow of a point one unit up lands
const float SHADOW_DARKNESS = 0.5;

float cast_shadow(vec2 from_foot) {
    float height = from_foot.y / SHADOW_FALL.y;
    vec2 caster = foot + vec2(from_foot.x - height * SHADOW_FALL.x, height);
    return texture(shadow, (caster - shadow_bounds.xy) / (shadow_bounds.zw - shadow_bounds.xy)).a;
}

void main() {
    vec2 from_foot = uv_to_subject(frame_uv()) - foot;
    float span = bounds.w - bounds.y;
    float radius = length(from_foot * vec2(1.0, 2.6)) / span;
    float pool = exp(-pow(radius / 0.42, 3.0));
    vec3 light = mix(background.rgb, ground, pool);
    light *= 1.0 - SHADOW_DARKNESS * cast_shadow(from_foot) * exp(-2.0 * radius * radius);
    color = dither(finish(over(texture(subject, tile_uv()), vec4(light, 1.0) * background.a)));
}

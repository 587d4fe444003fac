// One corner of one blade of a patch.
#include "terrain/air.glsl"
#include "terrain/soil.glsl"

uniform float water;
uniform float grass_reach;
uniform float contrast;  // between a blade and the ground

in vec4 root;    // its place in the patch, and two random numbers
in vec2 corner;  // its side, and how far up
in vec4 disc;    // the patch's centre and radius
in vec3 tilt;    // the patch's gradient and turn
centroid out vec3 light;

const float HEIGHT = 0.52, WIDTH = 0.006, SHORE = 0.2;

void main() {
    vec2 turn = vec2(cos(tilt.z), sin(tilt.z)), off = disc.w * (root.x * turn + root.y * vec2(-turn.y, turn.x));
    vec3 foot = disc.xyz + vec3(off, dot(off, tilt.xy)), offset = from_eye(foot);
    vec2 random = fract(root.zw + vec2(3.7, 7.3) * tilt.z);
    float away = length(offset), near = falloff(grass_reach, 0.25 * grass_reach, away);
    float tuft = textureLod(noise_map, foot.xy / 23.0, 0.0).b, gusting = gust(foot.xy, 0.0), t = corner.y;
    float tall = HEIGHT * (0.45 + 0.55 * random.x) * max(2.8 * tuft - 0.4, 0.25) * sqrt(near);
    tall *= smoothstep(SHORE, 4.0 * SHORE, foot.z - water) * smoothstep(0.3, 1.4, length(foot.xy) + 2.0 * max(-offset.z - 1.0, 0.0));

    vec2 lean = vec2(cos(6.2832 * random.y), sin(6.2832 * random.y));
    float flutter = sin((5.0 + 3.0 * random.x) * time + 40.0 * random.y);
    vec2 push = (0.15 + 0.5 * fract(9.0 * random.x)) * lean + wind * (0.06 + gusting * (0.62 + 0.1 * flutter)) * downwind;
    vec3 stem = t * vec3(push * t, 1.0) * inversesqrt(1.0 + 1.2 * dot(push, push) * t * t);
    vec2 across = normalize(vec2(offset.y, -offset.x) / away + 0.55 * vec2(lean.y, -lean.x));
    float width = (WIDTH + 0.00042 * away) * (1.0 - 0.6 * t * t) * min(8.0 * tall, 1.0);
    gl_Position = project(foot + tall * stem + vec3(corner.x * width * across, 0.0));

    // Dark at the root, straw at some tips; with distance, just the colour of the ground.
    vec4 paint = soil_color();
    float detail = contrast * near * near, facing = 1.0 - 0.5 * dot(lean, sun.xy);
    vec3 straw = vec3(1.9, 1.35, 1.2) * dot(paint.rgb, vec3(0.3, 0.6, 0.1)) * vec3(1.0, 1.0, 0.4);
    vec3 own = mix(paint.rgb, straw, t * pow(fract(17.0 * random.y), 5.0)) * (0.55 + 0.9 * random.x);
    own = mix(paint.rgb, own * (0.04 + 1.05 * t * sqrt(t)) * (0.45 + 1.1 * tuft), detail);
    float sunshine = paint.a * sun_through_clouds(foot.xy) * mix(1.0, facing * (0.2 + t), detail);
    light = through_haze(meadow(own, sunshine, gusting), offset);
}

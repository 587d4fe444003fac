#include "plants/paint.glsl"
#include "terrain/air.glsl"

uniform float brightness;

in vec3 point;
in vec3 shade;
in vec4 placement;   // its place and size
in vec4 variant;  // its turn, its shade of green, its sunshine, and whether it is a weed
centroid out vec3 light;

void main() {
    vec2 turn = vec2(cos(variant.x), sin(variant.x));
    vec3 place = placement.w * vec3(point.x * turn + point.y * vec2(-turn.y, turn.x), point.z);
    float gusting = gust(placement.xy, 0.0), sway = wind * point.z * point.z * placement.w * mix(0.022, 0.2, variant.w);
    float rustle = sin(mix(1.3, 3.1, variant.w) * time + 20.0 * variant.y + dot(point, vec3(5.0, 7.0, 3.0)));
    place.xy += sway * (gusting + 0.25 * rustle) * downwind;
    gl_Position = project(placement.xyz + place);

    vec3 paint = brightness * colored(shade) * mix(vec3(0.5, 0.56, 0.5) * (1.0 + variant.y * vec3(0.4, 0.18, 0.0)), vec3(0.95), variant.w);
    float sunshine = variant.z * sun_through_clouds(placement.xy);
    light = through_haze(paint * (1.2 * skylight() + 0.7 * sunshine * sunlight()), from_eye(placement.xyz + place));
}

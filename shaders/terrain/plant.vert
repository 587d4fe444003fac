#include "terrain/air.glsl"

in vec3 point;
in vec3 tint;    // lit already
in vec4 stand;   // its place and size
in vec4 manner;  // its turn, its shade of green, its sunshine, and whether it is a weed
centroid out vec3 light;

void main() {
    vec2 turn = vec2(cos(manner.x), sin(manner.x));
    vec3 place = stand.w * vec3(point.x * turn + point.y * vec2(-turn.y, turn.x), point.z);
    float gusting = gust(stand.xy, 0.0), give = wind * point.z * point.z * stand.w * mix(0.022, 0.2, manner.w);
    float rustle = sin(mix(1.3, 3.1, manner.w) * time + 20.0 * manner.y + dot(point, vec3(5.0, 7.0, 3.0)));
    place.xy += give * (gusting + 0.25 * rustle) * downwind;
    gl_Position = project(stand.xyz + place);

    vec3 paint = tint * mix(vec3(0.5, 0.56, 0.5) * (1.0 + manner.y * vec3(0.4, 0.18, 0.0)), vec3(0.95), manner.w);
    float sunshine = manner.z * unclouded(stand.xy);
    light = through_haze(paint * (1.2 * skylight() + 0.7 * sunshine * sunlight()), from_eye(stand.xyz + place));
}

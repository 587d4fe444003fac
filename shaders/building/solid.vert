// A building's triangles, or those of what goes round it. building/traffic.py places them alike.
#include "lib/fit.glsl"

#ifndef MOVING
#define MOVING 1
#define OVER_BOUNDS 0
#endif

uniform mat3 camera;
uniform vec2 nearness;  // the least, and the range

in vec3 place;
in vec4 paint;  // linear light, and a number for its surface
out vec3 seen;  // fractions of the bounds, and of the range of nearness
flat out vec4 finish;

#if MOVING
uniform sampler2D track;  // a column for each step of time: the rows of a matrix
uniform vec3 traffic;     // the number of copies, how many pass in a period, and the period
in float copy;

vec3 placed(int column) {
    int x = column % textureSize(track, 0).x;
    mat3x4 rows = mat3x4(texelFetch(track, ivec2(x, 2), 0), texelFetch(track, ivec2(x, 1), 0), texelFetch(track, ivec2(x, 0), 0));
    return vec4(place, 1.0) * rows;
}
#else
in vec4 grain;  // a place in a pattern, the pattern's number, and how far a tread has dimmed
out vec4 in_pattern;
#endif

void main() {
    vec3 point = place;
#if MOVING
    float along = (copy + traffic.y * fract(time / traffic.z)) / traffic.x * float(textureSize(track, 0).x);
    point = mix(placed(int(along)), placed(int(along) + 1), fract(along));
#else
    in_pattern = grain;
#endif
    point = camera * point;
    seen = (point - vec3(bounds.xy, nearness.x)) / vec3(bounds.zw - bounds.xy, nearness.y);
    finish = paint;
#if OVER_BOUNDS
    gl_Position = vec4(2.0 * seen.xy - 1.0, 1.0 - 2.0 * seen.z, 1.0);
#else
    gl_Position = to_tile(subject_to_uv(point.xy), 1.0 - 2.0 * seen.z);
#endif
}

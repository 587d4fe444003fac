// A plant through a parallel camera. With SHADOW it lies on the ground, and is seen from above.
// With STILL, nothing grows or sways.
// With DEVELOPS it is one generation of several, and shows only while it grows out of the last.
#include "lib/fit.glsl"
#include "plants/motion.glsl"
#include "plants/paint.glsl"
#include "plants/parts.glsl"
#ifndef SHADOW
#define SHADOW 0
#endif
#ifndef DEVELOPS
#define DEVELOPS 0
#endif
#ifndef STILL
#define STILL 0
#endif

uniform vec3 sun;
uniform vec2 patch_middle;
uniform float patch_radius;

out vec3 light;
#if !STILL
out vec3 around;
out float along;
out float unborn;
#endif
#if DEVELOPS
uniform vec2 stage;  // its number, and how many there are
in vec3 earlier;
in vec3 earlier_shade;
#endif

void main() {
    Vertex vertex = this_vertex();
    vec3 point = vertex.anchor + vertex.offset;
    light = SHADOW == 1 ? vec3(0.0) : colored(vertex.shade);
#if !STILL
    point = posed(vertex.anchor, vertex.offset, vertex.age, vertex.leaf);
    around = vertex.offset * (1.0 - vertex.leaf);
    along = vertex.age.x;
    unborn = along - front();
#endif
#if DEVELOPS
    float share = (time < growth ? max(time, 0.0) / growth * stage.y : stage.y) - stage.x;
    if (time < growth) point = mix(earlier, vertex.anchor + vertex.offset, min(share, 1.0));
    light = mix(colored(earlier_shade), light, min(share, 1.0));
    unborn = -1.0;
    if (share < 0.0 || (share >= 1.0 && stage.x < stage.y - 1.0)) point = vec3(0.0);
#endif
#if SHADOW
    gl_Position = vec4((point.xy - point.z * sun.xy / sun.z - patch_middle) / patch_radius, 0.0, 1.0);
#else
    vec3 seen = camera * point;
    gl_Position = to_tile(subject_to_uv(seen.xy), -0.25 * seen.z);
#endif
}

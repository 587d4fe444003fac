// Three clean tones, one for each axis. Mesh.lit_colors is the same light on the CPU.
#include "cubes/seam.glsl"

uniform mat3 tones;  // a column for each axis
uniform float underside;

in vec3 normal;
flat in vec4 paint;
out vec4 color;

void main() {
    clip_at_seam();
    vec3 n = normalize(normal);
    vec3 light = tones * (n * n * mix(vec3(underside), vec3(1.0), step(0.0, n)));
    color = vec4(paint.rgb * light, 1.0) * paint.a;
}

// Three clean tones, one for each axis. Mesh.lit_colors is the same light on the CPU.
#include "cubes/seam.glsl"

uniform mat3 tones;  // a column for each axis
uniform float underside;

in vec3 normal;
flat in vec4 paint;
flat in vec4 facet_normal;
flat in vec3 upright_normal;
out vec4 color;

void main() {
    clip_at_seam();
    vec3 n = normalize(normal);
    bool is_inverted = distance(facet_normal.xyz, upright_normal) > 1e-3;
    if (is_inverted) n = -reflect(n, vec3(inversesqrt(3.0))).xzy;  // as _lit_as_if_upright in cubes.py
    vec3 light = tones * (n * n * mix(vec3(underside), vec3(1.0), step(0.0, n)));
    color = vec4(paint.rgb * light, 1.0) * paint.a;
}

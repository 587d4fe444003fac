// One instance is one face of one cube, cut into eight facets. faces.py lays out the attributes,
// and mesh.py does the same sums on the CPU.
#include "lib/fit.glsl"
#include "lib/palette.glsl"
#include "lib/phases.glsl"
#include "lib/rotation.glsl"

in vec3 weights;  // of the face's centre, an edge's midpoint and a corner
in vec4 octant;   // the mirror or turn that carries the first facet to this one

in vec4 place;       // translation, face
in vec4 turn;        // rotation axis, phase index
in vec4 rest_shape;  // scale, fold
in vec4 peak_shape;
in vec4 rest_paint;  // hue, chroma, roughness, opacity
in vec4 peak_paint;
in vec4 motion;      // angle at rest and at the peak, pattern at rest and at the peak
in vec4 solid;       // how far centre, midpoint and corner lie out when folded; roundness
in vec4 clip;        // the seam's line (normal, offset), and the side to keep
in vec4 shade;       // where a beam passes over, how dark its shadow is; inversion

uniform mat3 camera;
uniform mat3 magic_camera;
uniform vec2 depth_range;
uniform bool orbiting;

out vec3 normal;
out vec3 edge_distance;  // to the three sides of the facet
out vec3 spoke;          // from the cube's centre, in cube radii
out vec2 magic_point;
flat out mat3 bevels;    // how the normal changes across each side
flat out vec4 paint;
flat out vec4 seam;
flat out vec4 shadow;    // centre, darkness; and this face's roughness

const vec3 OUTWARD[6] = vec3[6](
    vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, -1, 0), vec3(0, 0, -1));
const vec4 OFF_SCREEN = vec4(2.0, 2.0, 2.0, 1.0);
const float CAP_INSET = 0.005;  // keeps the inside of a cut cube clear of the next one's face

void main() {
    float swell = 0.5 - 0.5 * cos(phase(int(turn.w)));
    vec4 shape = mix(rest_shape, peak_shape, swell);
    vec4 look = mix(rest_paint, peak_paint, swell);

    vec3 reach = mix(vec3(1.0), solid.xyz, shape.w);
    mat3 facet = mat3(0.0, 0.0, reach.x, reach.y, 0.0, reach.y, vec3(reach.z));
    vec3 outward = OUTWARD[int(place.w)];
    mat3 to_cube = mat3(abs(outward.zxy), outward.yzx, outward) * mat3(mat2(octant));
    mat3 spin = rotation(turn.xyz, mix(motion.x, motion.y, swell));
    vec3 radii = max(0.5 * shape.xyz, 1e-4);
    mat3 to_world = spin * mat3(radii * to_cube[0], radii * to_cube[1], radii * to_cube[2]);
    mat3 tilt = spin * mat3(to_cube[0] / radii, to_cube[1] / radii, to_cube[2] / radii);

    float roundness = solid.w * shape.w;
    vec3 local = facet * weights;
    local = mix(local, normalize(local), roundness);
    vec3 world = place.xyz + to_world * local;

    // A facet's three neighbours are its mirror images, so a crease needs no table of edges.
    vec3 n = normalize(cross(facet[1] - facet[0], facet[2] - facet[0]));
    vec3 facing = normalize(tilt * n);
    mat3 beyond = mat3(
        normalize(tilt * n.zyx), normalize(tilt * n.yxz), normalize(tilt * vec3(n.x, -n.y, n.z)));
    bevels = (1.0 - roundness) * (beyond - mat3(facing, facing, facing));
    normal = mix(facing, normalize(tilt * local), roundness);
    mat3 corners = to_world * facet;
    vec3 a = corners[2] - corners[1], b = corners[0] - corners[2], c = corners[1] - corners[0];
    edge_distance = weights * length(cross(a, b)) / vec3(length(a), length(b), length(c));
    spoke = spin * to_cube * local;

    vec3 seen = camera * world;
    bool away = roundness == 0.0 && (camera * facing).z <= 0.0;
    bool cut_open = orbiting && clip.xy != vec2(0.0);
    if (away && cut_open) {
        // Seen through the cut, the far wall stands in for a cap.
        normal = normalize(vec3(clip.xy, 0.0) * magic_camera) * (2.0 * clip.w - 1.0);
        bevels = mat3(0.0);
        spoke = vec3(0.0);
        seen = camera * mix(world, place.xyz, CAP_INSET);
    }

    magic_point = (magic_camera * world).xy;
    paint = vec4(palette_color(look.x, look.y), look.w);
    seam = clip;
    shadow = vec4(shade.xyz, look.z);
    float depth = 1.0 - 2.0 * (seen.z - depth_range.x) / (depth_range.y - depth_range.x);
    gl_Position = away && !cut_open ? OFF_SCREEN : to_tile(subject_to_uv(seen.xy), depth);
}

// One instance is one face of one cube, cut into up to eight facets. draws.py is the same on the CPU.
#include "cubes/pose.glsl"
#include "cubes/surfaces.glsl"
#include "lib/fit.glsl"
#include "lib/palette.glsl"
#include "lib/rotation.glsl"

#ifndef BENT
#define BENT 1
#define DYED 1
#endif

in vec3 weights;  // of the face's centre, an edge's midpoint and a corner; of a SQUARE, a corner
in vec4 octant;   // the mirror or turn that carries the first facet to this one
#if BENT
in vec4 bend;     // a move by (1, 1, 1) times this . (1, u, v, uv), across the face from -1 to 1
#endif
#if DYED
in vec4 dye;      // linear light in place of the palette's; 1 + its usual hue, or 0
const float SHIMMER = 2.0;
#endif

uniform mat3 camera;
uniform mat3 magic_camera;
uniform vec2 depth_range;
uniform bool orbiting;
uniform vec4 escherly_brush;  // where a pointer presses, its radius, and how hard from 0 to 1
uniform bool whole_faces;  // a face that never folds needs only four facets

out vec3 normal;
out vec3 edge_distance;  // to the three sides of the facet
out vec3 spoke;          // from the cube's centre, in cube radii
out vec4 magic_point;    // in the magic view; and on the face, from -1 to 1
flat out mat3 bevels;    // how the normal changes across each side; of a SQUARE, its axes and normal
#ifdef SQUARE
flat out vec2 half_sides;
#endif
flat out vec4 paint;
flat out vec4 seam;
flat out vec3 shadow;    // centre, darkness
flat out vec3 finish;    // roughness, pattern, surface
flat out vec4 facet_normal; // and whether its solid folds
flat out vec3 upright_normal;  // as it was before any inversion
flat out vec4 cube_middle;  // and its hue

const vec3 OUTWARD[6] = vec3[6](
    vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, -1, 0), vec3(0, 0, -1));
const vec4 OFF_SCREEN = vec4(2.0, 2.0, 2.0, 1.0);
const float CAP_INSET = 0.005;  // keeps the inside of a cut cube clear of the next one's face

void main() {
    Pose now = pose();
    float deep = depth_scale();
    vec3 reach = mix(vec3(1.0), solid.xyz, now.fold);
    mat3 facet = mat3(0.0, 0.0, reach.x, reach.y, whole_faces ? -1.0 : 0.0, reach.y, vec3(reach.z));
    vec3 outward = OUTWARD[int(place.w)];
    mat3 to_cube = mat3(abs(outward.zxy), outward.yzx, outward) * mat3(mat2(octant));
    mat3 spin = rotation(turn.xyz, now.angle);
    vec3 radii = max(0.5 * now.scale, 1e-4);
    mat3 stretched = mat3(radii * to_cube[0], radii * to_cube[1], radii * to_cube[2]);
    mat3 tilt = deepened(1.0 / deep) * spin
        * mat3(to_cube[0] / radii, to_cube[1] / radii, to_cube[2] / radii);

#ifdef SQUARE
    // A face that never folds is two triangles, which a software driver draws much sooner.
    const float roundness = 0.0;
    vec3 local = weights, facing = normalize(tilt[2]);
    bevels = mat3(normalize(tilt[0]), normalize(tilt[1]), facing);
    normal = facing, half_sides = abs(radii * to_cube).xy;
#else
    float roundness = solid.w * now.fold;
    vec3 local = facet * weights;
    local = mix(local, normalize(local), roundness);

    // A facet's three neighbours are its mirror images, so a crease needs no table of edges.
    vec3 n = normalize(cross(facet[1] - facet[0], facet[2] - facet[0]));
    vec3 facing = normalize(tilt * n);
    mat3 beyond = mat3(
        normalize(tilt * n.zyx), normalize(tilt * n.yxz), normalize(tilt * vec3(n.x, -n.y, n.z)));
    bevels = (1.0 - roundness) * (beyond - mat3(facing, facing, facing));
    normal = mix(facing, normalize(tilt * local), roundness);
    mat3 corners = stretched * facet;
    vec3 a = corners[2] - corners[1], b = corners[0] - corners[2], c = corners[1] - corners[0];
    edge_distance = weights * length(cross(a, b)) / vec3(length(a), length(b), length(c));
#endif
    vec3 limb = deepened(deep) * (spin * (stretched * local));
    spoke = spin * (to_cube * local);

    vec3 world = center(deep) + limb;
    bool away = roundness == 0.0 && (camera * facing).z <= 0.0 && int(life.z) != GLASS;
    bool cut_open = orbiting && clip.xy != vec2(0.0);
    magic_point = vec4((magic_camera * world).xy, mat2(octant) * local.xy);
#if BENT
    world += dot(bend, vec4(1.0, magic_point.zw, magic_point.z * magic_point.w));
    away = away && !orbiting;  // it keeps its first normal, which no longer says where it faces
#endif
    if (away && cut_open) {
        // Seen through the cut, the far wall stands in for a cap.
        normal = normalize(vec3(clip.xy, 0.0) * magic_camera) * (2.0 * clip.w - 1.0);
        bevels = mat3(0.0);
        spoke = vec3(0.0);
        world -= CAP_INSET * limb;
    }

    // Under the brush even the still wood answers, with waves of the accent colour or of heavier ink.
    float from_brush = distance((camera * center(deep)).xy, escherly_brush.xy) / escherly_brush.z;
    float flush = escherly_brush.w * (1.0 - smoothstep(0.6, 1.7, from_brush)) * (0.8 + 0.2 * cos(9.0 * (from_brush - time)));
    paint = vec4(palette_color(mix(now.paint.x, 1.0, flush), mix(now.paint.y, 1.0, flush)) * now.lightness, now.paint.w);
#if DYED
    vec3 dyed = mix(vec3(dot(dye.rgb, vec3(1.0 / 3.0))), dye.rgb, now.paint.y) * exp(SHIMMER * (now.paint.x - dye.w + 1.0));
    paint.rgb = mix(paint.rgb, min(dyed, 1.0) * now.lightness, step(0.5, dye.w) * (1.0 - flush));
#endif
    facet_normal = vec4(facing, solid != vec4(1.0, 1.0, 1.0, 0.0)), cube_middle = vec4(place.xyz, now.paint.x + flush);
    upright_normal = deepened(sign(deep)) * facing;
    seam = clip;
    shadow = shade.xyz;
    finish = vec3(now.paint.z, now.pattern, life.z);
    vec3 seen = camera * world;
    float depth = 1.0 - 2.0 * (seen.z - depth_range.x) / (depth_range.y - depth_range.x);
    bool hidden = (away && !cut_open) || time <= life.x;
    gl_Position = hidden ? OFF_SCREEN : to_tile(subject_to_uv(seen.xy), depth);
}

// One instance is one cube, as a disc of about its area.
#include "cubes/pose.glsl"
#include "lib/fit.glsl"

in vec2 corner;
uniform mat3 camera;
out vec2 offset;
flat out float opacity;

void main() {
    Pose now = pose();
    float bulk = mix(1.0, dot(solid.xyz, vec3(0.3, 0.4, 0.3)), now.fold);
    offset = corner;
    opacity = now.paint.w;
    vec2 point = (camera * center(depth_scale())).xy + corner * bulk * length(now.scale) * 0.56;
    gl_Position = to_tile(subject_to_uv(point), 0.0);
}

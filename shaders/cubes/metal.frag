// Polished metal. Depth jumps at a seam, so the light knows only normals and screen position.
#include "cubes/seam.glsl"
#include "cubes/studio.glsl"

uniform mat3 camera;

in vec3 normal;
in vec3 edge_distance;
in vec3 spoke;
flat in mat3 bevels;
flat in vec4 paint;
flat in vec4 shadow;
out vec4 color;

const float BEVEL_WIDTH = 0.05;  // in cube edges
const float BEVEL_SLOPE = 0.5;
const float EDGE_GLEAM = 0.45;
const float BULGE = 0.14;         // faces reflect as if slightly domed
const float PERSPECTIVE = 0.35;   // and as if seen from nearby, so that light sweeps across
const float SHADOW_REACH = 2.3;

void main() {
    vec3 pixel = fwidth(edge_distance);
    vec2 point = clip_at_seam();

    // A bevel thinner than a pixel fades instead of sparkling.
    vec3 width = max(vec3(BEVEL_WIDTH), pixel);
    vec3 on_bevel = clamp((width - edge_distance) / max(pixel, 1e-5), 0.0, 1.0) * BEVEL_WIDTH / width;
    vec3 n = normalize(camera * (normal + BULGE * spoke + BEVEL_SLOPE * (bevels * on_bevel)));

    vec2 off_center = (2.0 * point - bounds.xy - bounds.zw) / (bounds.w - bounds.y);
    vec3 to_eye = normalize(vec3(-PERSPECTIVE * off_center, 1.0));
    vec3 light = studio_metal(paint.rgb, shadow.w, n, to_eye);
    light += EDGE_GLEAM * min(length(bevels * on_bevel), 1.0) * sqrt(paint.rgb) * smoothstep(-0.6, 0.8, n.y - n.x);
    light *= 1.0 - shadow.z * (1.0 - smoothstep(0.6, SHADOW_REACH, distance(point, shadow.xy)));
    color = vec4(tone_map(light), 1.0) * paint.a;
}

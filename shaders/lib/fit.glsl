// Centres a subject in a picture of any shape.
#include "lib/frame.glsl"

uniform vec4 bounds;  // what must be seen, in the subject's units: left, bottom, right, top

float pixels_per_unit() {
    vec2 fit = resolution / (bounds.zw - bounds.xy);
    return min(fit.x, fit.y);
}

vec2 subject_to_uv(vec2 point) {
    return 0.5 + (point - 0.5 * (bounds.xy + bounds.zw)) * pixels_per_unit() / resolution;
}

vec2 uv_to_subject(vec2 uv) {
    return 0.5 * (bounds.xy + bounds.zw) + (uv - 0.5) * resolution / pixels_per_unit();
}

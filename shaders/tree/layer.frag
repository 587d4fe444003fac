// Shows one texture or pass by itself.
#include "lib/finish.glsl"
#include "lib/fit.glsl"

uniform sampler2D source;
uniform int layer;
out vec4 color;

const int PALETTE = 1, SUBJECT = 4;  // in the order of passes.Layer

void main() {
    vec2 at = (uv_to_subject(frame_uv()) - bounds.xy) / (bounds.zw - bounds.xy);
    vec4 value = texture(source, layer == SUBJECT ? tile_uv() : at);
    if (layer != SUBJECT && at != clamp(at, 0.0, 1.0)) value = vec4(0.0);
    color = layer == PALETTE || layer == SUBJECT ? finish(value) : vec4(value.rgb, 1.0);
}

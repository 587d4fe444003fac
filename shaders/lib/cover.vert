// One triangle over the whole target. uv runs from 0 to 1 across the picture, y up.
#include "lib/frame.glsl"

in vec2 corner;
out vec2 uv;

void main() {
    uv = (tile_box.xy + corner * tile_box.zw) / resolution;
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}

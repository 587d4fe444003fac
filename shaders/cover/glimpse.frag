// The back again, small, to be blurred.
#include "cover/dusk.glsl"
#include "lib/pixel.glsl"

out vec4 color;

void main() {
    color = vec4(dusk(tile_uv() - vec2(0.5, 0.0), 1.0 / target_size.y), 1.0);
}

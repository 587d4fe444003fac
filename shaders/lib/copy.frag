#include "lib/pixel.glsl"

uniform sampler2D source;
out vec4 color;

void main() {
    color = texture(source, tile_uv());
}

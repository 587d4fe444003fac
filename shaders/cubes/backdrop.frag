// The cubes on a plain background.
#include "lib/finish.glsl"

uniform sampler2D cubes;
uniform vec4 background;
out vec4 color;

void main() {
    color = finish(over(texture(cubes, tile_uv()), background));
}

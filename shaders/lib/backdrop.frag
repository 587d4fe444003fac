// The pass called "subject" on a plain background.
#include "lib/finish.glsl"

uniform sampler2D subject;
uniform vec4 background;
out vec4 color;

void main() {
    color = finish(over(texture(subject, tile_uv()), background));
}

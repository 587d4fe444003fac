// A nested scene's last pass, as it would have been shown.
#include "lib/color.glsl"
#include "lib/pixel.glsl"

uniform sampler2D picture;
uniform bool decoded;  // whether looking it up gives linear light
out vec4 color;

void main() {
    color = texture(picture, tile_uv());
    if (decoded) color.rgb = to_srgb(color.rgb);
}

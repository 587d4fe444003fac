// A finished picture onto a browser's canvas, which takes premultiplied colour.
#include "lib/color.glsl"

uniform sampler2D picture;
uniform bool decoded;  // whether lookups turn its bytes into linear light
in vec2 uv;
out vec4 color;

void main() {
    color = texture(picture, uv);
    color.rgb = (decoded ? to_srgb(color.rgb) : color.rgb) * color.a;
}

// Paint that is lit already, with a line along the edges that have one.
#include "lib/fit.glsl"

uniform vec4 outline;  // its colour, and its width as a share of the frame

in vec4 light;
in vec3 inset;
out vec4 color;

void main() {
    float pixel = 1.0 / pixels_per_unit();
    float reach = 0.5 * outline.a * max(bounds.z - bounds.x, bounds.w - bounds.y);
    float line = clamp((reach - min(inset.x, min(inset.y, inset.z))) / pixel + 0.5, 0.0, 1.0);
    color = mix(light, vec4(outline.rgb, 1.0), line);
}

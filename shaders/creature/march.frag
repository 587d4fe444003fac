#include "creature/specimen.glsl"

out vec4 color;

void main() {
    if (any(greaterThan(body_pixel(), 1.08 * resolution + span()))) discard;
    color = specimen(body_pixel(), span());
}

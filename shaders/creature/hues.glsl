// Where along the palette a mark of the skin lies.
#include "lib/palette.glsl"

float hue_of(float mark) {
    return mix(0.16, 0.54, smoothstep(0.1, 0.6, mark)) + 0.2 * smoothstep(0.7, 1.0, mark);
}

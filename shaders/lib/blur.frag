// One direction of a Gaussian blur over a whole target.
#include "lib/pixel.glsl"

uniform sampler2D source;
uniform vec2 sigma;  // the standard deviation along the blur, in fractions of the target
out vec4 color;

const int REACH = 8;
const float SPACING = 0.33;  // between taps, in standard deviations

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int tap = -REACH; tap <= REACH; tap++) {
        float offset = float(tap) * SPACING;
        float weight = exp(-0.5 * offset * offset);
        sum += weight * texture(source, tile_uv() + offset * sigma);
        total += weight;
    }
    color = sum / total;
}

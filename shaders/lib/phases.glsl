// The phases of the scene's oscillators, from 0 to 2π.
#include "lib/table.glsl"

uniform sampler2D phases;

float phase(int index) {
    return entry(phases, index);
}

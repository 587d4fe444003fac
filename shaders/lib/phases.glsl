// The phases of the scene's oscillators, from 0 to 2π.
uniform sampler2D phases;

float phase(int index) {
    int width = textureSize(phases, 0).x;
    return texelFetch(phases, ivec2(index % width, index / width), 0).r;
}

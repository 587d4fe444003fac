// A piece's lookup table, in linear light. Hue runs from 0 to 1 and back, with period 2.
uniform sampler2D palette;

vec3 palette_color(float hue, float chroma) {
    vec2 size = vec2(textureSize(palette, 0));
    vec2 at = vec2(abs(mod(hue + 1.0, 2.0) - 1.0), chroma);
    return textureLod(palette, (0.5 + at * (size - 1.0)) / size, 0.0).rgb;
}

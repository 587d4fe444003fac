// The picture, with premultiplied alpha. With GRADIENT it is grey, and a row of colours paints it.
#ifndef GRADIENT
#define GRADIENT 0
#endif

uniform sampler2D image;
uniform sampler2D gradient;

vec4 image_at(vec2 uv, float level) {
    vec4 texel = textureLod(image, uv, level);
#if GRADIENT
    float grey = texel.g / max(texel.a, 1e-4);
    texel.rgb = texel.a * textureLod(gradient, vec2((255.0 * grey + 0.5) / 256.0, 0.5), 0.0).rgb;
#endif
    return texel;
}

// What a Shader's source may use without declaring it.
#ifndef GL_ES
#extension GL_ARB_shading_language_packing : enable
#endif
#include "lib/pixel.glsl"

#define HW_PERFORMANCE 1

in vec2 uv;
uniform vec4 escherly_mouse;

// gl_FragCoord is rewritten to this, which counts across the whole picture and not one tile.
vec4 escherly_coord() {
    return vec4(frame_pixel(), gl_FragCoord.zw);
}

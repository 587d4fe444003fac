// What a Shader's source may use without declaring it.
#include "lib/pixel.glsl"

in vec2 uv;

// gl_FragCoord is rewritten to this, which counts across the whole picture and not one tile.
#define picture_coord vec4(frame_pixel(), gl_FragCoord.zw)

// Shadertoy's names.
#define iResolution vec3(resolution, 1.0)
#define iTime time
#define iMouse vec4(0.0)

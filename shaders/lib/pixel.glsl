// Where a fragment is in the whole picture, whichever tile is being drawn.
#include "lib/frame.glsl"

// Where to look up an earlier pass that follows the picture.
vec2 tile_uv() {
    return gl_FragCoord.xy / target_size;
}

vec2 frame_pixel() {
    return tile_box.xy + gl_FragCoord.xy * (tile_box.zw / target_size);
}

vec2 frame_uv() {
    return frame_pixel() / resolution;
}

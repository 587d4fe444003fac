// Where the body's pixels are. If KEPT, they fill a corner of a square that lasts between frames.
#include "lib/pixel.glsl"
#ifndef KEPT
#define KEPT 1
#endif
#ifndef ANOMALY
#define ANOMALY 0
#endif
#ifndef PIXEL_ART
#define PIXEL_ART 0
#endif

float longer_side() {
    return max(resolution.x, resolution.y);
}

// The picture's pixels along one of the target's.
float span() {
    return KEPT == 1 ? longer_side() / target_size.x : 1.0;
}

vec2 body_pixel() {
    return KEPT == 1 ? gl_FragCoord.xy * span() : frame_pixel();
}

// What shows in the front: the back's evening as if from behind, or a picture.
#include "cover/dusk.glsl"
#include "cover/veil.glsl"
#include "cover/window.glsl"
#include "lib/finish.glsl"
#ifndef PICTURE
#define PICTURE 0
#endif

uniform sampler2D picture_on_front;
uniform vec4 pane;     // the part of that picture that fills the window
uniform vec3 seen;     // the part of the evening that does: its middle, and half its height
uniform vec3 paper;
uniform vec3 keyline;  // the colour of the lines round it
uniform vec2 fold;     // where the front begins, in millimetres; and 1 if it lies to the right, or -1
out vec4 color;

const vec3 SHADES = vec3(0.62, 0.0, 0.3);  // of the cavity's two walls and its floor
const float HAIRLINE = 0.003;
const vec2 KEYLINES = vec2(0.045, 0.075);

float hairline(float away, float weight, float pixel) {
    float width = max(weight * HAIRLINE, 0.7 * pixel);
    return falloff(width + 0.5 * pixel, width - 0.5 * pixel, abs(away)) * weight * HAIRLINE / width;
}

void main() {
    vec2 point = window_point(), at = seen.xy + seen.z * point * vec2(-1.0, 1.0);
    float pixel = 1.0 / (window.w * pixels_per_unit()), outside = outside_window(point);
#if PICTURE
    vec2 within = mix(pane.xy, pane.zw, 0.5 + 0.5 * point * vec2(window.w / window.z, 1.0));
    vec4 given = texture(picture_on_front, within);
    // Past a picture that stops short, its corners' colours carry on. Its last row would streak.
    float row = step(0.5, within.y);
    vec4 corners = mix(texture(picture_on_front, vec2(0.0, row)), texture(picture_on_front, vec2(1.0, row)), within.x);
    float above = pane.w > 1.01 ? smoothstep(0.96, 1.005, within.y) : 0.0;
    float below = pane.y < -0.01 ? falloff(0.04, -0.005, within.y) : 0.0;
    given = mix(given, corners, above + below);
    vec3 light = to_linear(given.rgb + (1.0 - given.a) * to_srgb(paper));
#else
    vec3 light = dusk(at, seen.z * pixel);
#endif
#if SHAPE == CAVITY
    // The walls and the floor meet in the far corner, behind the tree. Or is it the near one?
    vec3 l = RIGHT.x * lattice(point), inward = vec3(min(-l.z, l.y), min(l.z, l.x), min(-l.x, -l.y));
    vec3 faces = smoothstep(-pixel, pixel, inward);
    float crease = max(inward.x, max(inward.y, inward.z));
    float shade = dot(faces, SHADES) / (faces.x + faces.y + faces.z) + 0.12 * exp(-7.0 * crease);
    float behind = 1.0 - textureLod(tree, 0.5 + 0.5 * (at - tree_square.xy) / tree_square.z, 0.0).a;
    light *= mix(vec3(1.25), 0.5 * hues[2] / max(hues[2].r, max(hues[2].g, hues[2].b)), shade);
    // A glow on the lit wall, since shade alone would not show against the night sky.
    light += 0.05 * behind * faces.y * hues[2] * exp(-2.0 * crease);
    light *= 1.0 + 0.9 * behind * hairline(crease, 1.0, pixel);
#endif
    float inside = falloff(0.5 * pixel, -0.5 * pixel, outside);
    float lines = hairline(outside - KEYLINES.x, 1.8, pixel) + hairline(outside - KEYLINES.y, 0.7, pixel);
    vec4 srgb = vec4(veiled(to_srgb(light)), 1.0) * inside + vec4(keyline, 1.0) * min(lines, 1.0);
    color = dither(srgb) * step(0.0, fold.y * (uv_to_subject(frame_uv()).x - fold.x)) * step(1e-3, srgb.a);
}

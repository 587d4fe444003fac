// A picture's copies within one another. escherly_nb/droste/spiral.py does the same.
// Points are in the picture's pixels from its centre, y up. Colours are premultiplied.
#include "lib/complex.glsl"

#define CIRCLE 0
#define RECTANGLE 1
#define ALPHA 2
#ifndef SHAPE
#define SHAPE CIRCLE
#define SMOOTH 1
#define GRID 1
#define CLOSEUPS 4
#endif

#include "droste/image.glsl"
uniform vec2 image_size;  // a browser may hold it at a coarser level
uniform vec2 center;      // from the top left
uniform vec4 sides;       // the frame's distance from it: left, up, right, down
uniform vec2 multiplier;  // takes a point of the inner copy to the same point of the outer
uniform float scale;
uniform float log_rim;
uniform int steps;
uniform float cell;       // the side of the grid's outermost squares

vec2 outward(vec2 point) {
    return product(point, multiplier);
}

vec2 inward(vec2 point) {
    return product(point, vec2(multiplier.x, -multiplier.y)) / (scale * scale);
}

float largest(vec4 v) {
    return max(max(v.x, v.y), max(v.z, v.w));
}

vec4 toward_sides(vec2 point) {
    return SHAPE == CIRCLE ? vec4(length(point)) : vec4(-point.x, point.y, point.x, -point.y);
}

float frame_distance(vec2 point) {
    return largest(toward_sides(point) - sides);
}

// The distance to the nearer of the frame and its copy; negative outside the ring.
float depth_in_ring(vec2 point) {
    return min(-frame_distance(point), frame_distance(outward(point)) / scale);
}

float level_for(float footprint) {
    return floor(log2(max(0.7 * footprint, CLOSEUPS > 1 ? 1e-9 : 1.0)));
}

vec4 tap(vec2 point, float level) {
    float lost = round(log2(image_size.x / float(textureSize(image, 0).x)));
    vec2 middle = vec2(center.x, image_size.y - center.y), uv = (middle + point) / image_size;
#if CLOSEUPS > 1
    // The image is a sheet of close-ups, as in escherly_nb/droste/closeups.py.
    vec4 room = vec4(middle, image_size - middle) - 0.03 * image_size.xyxy;
    float number = clamp(floor(-log2(largest(vec4(-point, point) / max(room, 1.0)))), 0.0, float(CLOSEUPS - 1));
    float columns = ceil(sqrt(float(CLOSEUPS) - 0.5)), row = floor((number + 0.5) / columns);
    level = max(level + number - log2(columns), lost);
    vec2 margin = min(exp2(level) * columns / image_size, 0.5);
    uv = clamp((middle + point * exp2(number)) / image_size, margin, 1.0 - margin);
    uv = (uv + vec2(number - row * columns, columns - 1.0 - row)) / columns;
#endif
    return image_at(uv, level - lost);
}

vec4 read(vec2 point, float footprint) {
#if SMOOTH
    float level = level_for(footprint);
    vec2 a = vec2(0.25 * footprint), b = vec2(a.x, -a.y);
    return 0.25 * (tap(point + a, level) + tap(point - a, level)
                   + tap(point + b, level) + tap(point - b, level));
#else
    return tap(point, 0.0);
#endif
}

// A bilinear sample that skips texels outside the ring, which would show as a line.
vec4 tap_in_ring(vec2 point, float level) {
    if (CLOSEUPS > 1) return tap(point, level + 1.0);
    float side = exp2(level), total = 1e-30;
    vec2 flip = vec2(1.0, -1.0), at = (center + flip * point) / side - 0.5;
    vec4 color = vec4(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 texel = floor(at) + vec2(corner % 2, corner / 2), near = 1.0 - abs(texel - at);
        vec2 middle = flip * ((texel + 0.5) * side - center);
        float share = clamp(0.5 + depth_in_ring(middle) / (side - 0.9999), 0.01, 1.0);
        float weight = near.x * near.y * pow(share, 4.0);
        color += weight * tap(middle, level);
        total += weight;
    }
    return color / total;
}

bool near_edge(vec2 point, float footprint) {
    return depth_in_ring(point) < 1.1 * footprint + (CLOSEUPS > 1 ? 0.0 : 1.2) || footprint > 0.25 * length(point);
}

// The mean of samples that each find their own copy. No two share a row or a column.
vec4 across_edge(vec2 middle, float width, int samples) {
    vec4 color = vec4(0.0);
    for (int n = 0; n < samples; n++) {
        float across = float(n - samples / 2) / float(samples);
        vec2 point = middle + vec2(across, 8.0 * across - round(8.0 * across)) * width;
        float footprint = width;
        if (frame_distance(outward(point)) < 0.0) point = outward(point), footprint *= scale;
        else if (frame_distance(point) > 0.0) point = inward(point), footprint /= scale;
        color += tap_in_ring(point, level_for(0.5 * footprint)) / float(samples);
    }
    return color;
}

// Ever smaller copies, each behind the last, until the pixel is opaque.
vec4 through_holes(vec2 point, float footprint) {
    vec4 color = vec4(0.0);
    for (int copy = 0; copy < steps + 2 && color.a < 0.999; copy++) {
        color += (1.0 - color.a) * read(point, footprint);
        point = outward(point), footprint *= scale;
    }
    return color;
}

// The colour under a grid of light lines with dark borders, which halves toward the centre.
vec4 with_grid(vec4 color, vec2 point, float footprint) {
    float side = cell * exp2(floor(log2(0.25 * max(abs(point.x), abs(point.y)) / cell)));
    vec2 away = abs(point - side * round(point / side)) / footprint;
    vec2 width = vec2(0.011, 0.005) * length(point) / footprint;
    vec2 cover = clamp(0.5 * width + 0.5 - min(away.x, away.y), vec2(0.0), min(width, 1.0));
    return mix(mix(color, vec4(vec3(0.125), 1.0), cover.x), vec4(1.0), cover.y);
}

// The colour at a point just within the rim. The point is moved into the frame.
vec4 copies(inout vec2 point, inout float footprint) {
#if SHAPE == ALPHA
    return through_holes(point, footprint);
#else
    for (int copy = 0; copy < steps && frame_distance(point) > 0.0; copy++) {
        point = inward(point), footprint /= scale;
    }
    // A count rather than a branch, since a software driver runs both sides of a branch.
    int samples = depth_in_ring(point) < 0.5 * footprint ? 13 : 5;
    samples *= SMOOTH * int(near_edge(point, footprint));
    return across_edge(point, footprint, samples) + float(samples == 0) * read(point, footprint);
#endif
}

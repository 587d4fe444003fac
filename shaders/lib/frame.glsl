// What the runner tells every shader. Pixels count from the bottom left of the whole picture.
uniform vec2 resolution;
uniform float time;
uniform vec4 tile_box;     // the part being drawn: left, bottom, width, height
uniform vec2 target_size;  // the target's own pixels, which may be finer than the picture's

// For gl_Position, from fractions of the whole picture and a depth between -1 (near) and 1.
vec4 to_tile(vec2 uv, float depth) {
    return vec4(2.0 * (uv * resolution - tile_box.xy) / tile_box.zw - 1.0, depth, 1.0);
}

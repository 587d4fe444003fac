// The ground's colour: meadow, and over it wood that is too far to draw, stone, snow and sand.
uniform sampler2D greens;

in vec4 meadow_and_sun;  // the meadow's hue and brightness, the stone's brightness, and the sunshine
in vec4 covers;          // the shares of wood, stone, snow and sand

const vec3 STONE = vec3(0.24, 0.22, 0.2), SNOW = vec3(0.8, 0.84, 0.92), SAND = vec3(0.42, 0.35, 0.22);

vec3 green(float hue) {
    return texelFetch(greens, ivec2(255.0 * hue + 0.5, 0), 0).rgb;
}

// With its sunshine.
vec4 soil_color() {
    vec3 paint = meadow_and_sun.y * green(meadow_and_sun.x);
    paint = mix(paint, 0.2 * green(0.47), covers.x);
    paint = mix(paint, meadow_and_sun.z * STONE, covers.y);
    paint = mix(paint, SNOW, covers.z);
    return vec4(mix(paint, SAND, covers.w), meadow_and_sun.w);
}

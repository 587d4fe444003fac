// Four smooth random fields from -1 to 1, changing once a unit, from a 64×64 texture.
uniform sampler2D noise;

vec4 smooth_noise(vec2 point) {
    vec2 cell = floor(point), within = point - cell;
    within *= within * (3.0 - 2.0 * within);
    return 2.0 * textureLod(noise, (cell + within + 0.5) / 64.0, 0.0) - 1.0;
}

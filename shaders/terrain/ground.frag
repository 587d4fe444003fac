#include "terrain/air.glsl"

uniform float water;
uniform float grass_reach;
uniform float grass_cover;  // how much of the ground the blades shade

centroid in vec3 bed;
centroid in vec4 soil;     // its colour and sunshine
centroid in vec3 skyline;  // the slope up to the skyline, its distance, and the tree cover
out vec4 color;

const int LAYERS = 7;
const float LAYER_GAP = 0.85, LAYER_OPACITY = 0.26;
const vec3 SHALLOW = vec3(0.16, 0.5, 0.46), DEEP = vec3(0.015, 0.11, 0.22);

// Sheets of tinted glass, one under another, each ending where it meets the bed.
vec3 under_water(vec3 light, vec3 offset, vec2 ripple, float lit) {
    float depth = water - bed.z, edge = fwidth(depth) + 0.01;
    for (int layer = LAYERS - 1; layer >= 0; layer--) {
        float below = float(layer), lapping = 0.05 * sin(1.1 * time + below) + 0.25 * ripple.x;
        float wet = smoothstep(-edge, edge, depth - below * (LAYER_GAP + 0.08 * below) + min(below, 1.0) * lapping);
        vec3 tint = mix(SHALLOW, DEEP, sqrt(below / float(LAYERS - 1))) * (skylight() + 0.5 * lit * sunlight());
        light = mix(light, tint, wet * (layer == LAYERS - 1 ? 0.9 : LAYER_OPACITY));
    }
    vec3 ray = normalize(offset), mirrored = normalize(vec3(ray.xy + 0.1 * ripple, abs(ray.z) * (1.35 + 2.2 * ripple.y)));
    vec3 shore = through_haze(vec3(0.045, 0.085, 0.03) * (skylight() + sunlight()), vec3(ray.xy, 0.0) * max(skyline.y, 1.0));
    vec3 seen = mix(shore, sky(mirrored), 0.25 + 0.75 * smoothstep(-0.02, 0.02, mirrored.z - skyline.x));
    seen += 2.0 * lit * sunlight() * pow(max(dot(mirrored, sun), 0.0), 120.0);
    return mix(light, seen, smoothstep(0.0, edge, depth) * (0.06 + 0.8 * pow(max(1.0 - abs(ray.z), 0.0), 6.0)));
}

void main() {
    vec3 offset = from_eye(vec3(bed.xy, max(bed.z, water)));
    float away = length(offset), lit = sun_through_clouds(bed.xy);
    float grain = texture(noise_map, bed.xy / 41.0).b - 0.5, crowns = texture(noise_map, bed.xy / 700.0).a - 0.5;
    vec3 paint = soil.rgb * max(1.0 + 0.7 * grain + (0.25 + 2.2 * skyline.z) * crowns, 0.2);
    float near = falloff(grass_reach, 0.25 * grass_reach, away), dry = smoothstep(0.1, 0.7, bed.z - water);
    paint *= 1.0 - grass_cover * dry * near * near * (0.3 + 0.4 * exp(-away / 25.0));
    float gusting = mix(0.4, gust(bed.xy, log2(1.0 + away / 150.0)), dry * exp(-away / 900.0) * (1.0 - skyline.z));
    vec2 ripple = texture(noise_map, (bed.xy - 0.5 * time * downwind) / 37.0).ba + texture(noise_map, (bed.xy + 0.7 * time * downwind) / 260.0).ab - 1.0;
    vec3 light = under_water(meadow(paint, soil.a * lit, gusting), offset, (0.3 + 0.7 * wind) * ripple, soil.a * sqrt(lit));
    color = vec4(through_haze(light, offset), 1.0);
}

// The camera, the light and the wind. Places are in metres from under the camera.
#include "lib/falloff.glsl"
#include "lib/frame.glsl"

uniform sampler2D noise_map;
uniform mat3 camera;
uniform float eye_height;
uniform float altitude;      // the eye's metres above the ground
uniform float focal_length;  // in half widths
uniform vec3 sun;
uniform vec2 noise_offset;
uniform vec2 downwind;
uniform float wind;
uniform float haze;          // per metre
uniform float clouds;

const float EARTH_DIAMETER = 1.5e7;   // metres, widened by refraction
const float GUST_SPEED = 4.5, CLOUD_SPEED = 16.0;

vec3 from_eye(vec3 place) {
    return place - vec3(0.0, 0.0, eye_height + dot(place.xy, place.xy) / EARTH_DIAMETER);
}

// Depth is logarithmic, to span from a blade of grass to the horizon.
vec4 project(vec3 place) {
    vec3 seen = camera * from_eye(place);
    vec2 pixel = 0.5 * (focal_length * resolution.x * seen.xy - seen.z * resolution);
    float depth = log2(max(-seen.z, 0.05) * 10.0) / 12.5 - 0.95;
    return vec4(2.0 * (pixel + seen.z * tile_box.xy) / tile_box.zw + seen.z, -seen.z * depth, -seen.z);
}

float evening() {
    return falloff(0.55, 0.1, sun.z);
}

float sunset() {
    return falloff(0.22, 0.1, sun.z);
}

// From 0 while there are gaps in the cloud, to 1 when it has closed.
float overcast() {
    return smoothstep(0.75, 1.0, clouds);
}

vec3 sunlight() {
    return mix(vec3(1.15, 1.05, 0.82), vec3(1.5, 0.92, 0.42), evening()) * mix(vec3(1.0), vec3(1.12, 0.85, 0.7), sunset());
}

vec3 skylight() {
    vec3 open_sky = mix(vec3(0.3, 0.4, 0.52), vec3(0.24, 0.3, 0.44), evening());
    return mix(open_sky, vec3(1.25 * open_sky.g), overcast());
}

// The sky behind the clouds in a direction, which is also the colour that distance fades to.
vec3 sky(vec3 ray) {
    float up = max(ray.z, 0.0), sunward = pow(max(0.5 + 0.5 * dot(ray, sun), 0.0), 5.0);
    vec3 low = mix(vec3(0.62, 0.77, 0.88), vec3(0.8, 0.76, 0.66), evening());
    vec3 high = mix(vec3(0.07, 0.28, 0.7), vec3(0.08, 0.27, 0.56), evening());
    vec3 glow = mix(vec3(0.3, 0.25, 0.1), vec3(0.75, 0.4, -0.05), evening());
    low = mix(low, vec3(0.72, 0.44, 0.36), sunset());
    high = mix(high, vec3(0.09, 0.17, 0.4), sunset());
    glow *= 1.0 - 0.4 * sunset();
    vec3 clear = mix(high, low, exp(-4.6 * up)) + glow * sunward * exp(-3.5 * up);
    return mix(clear, clear.g * vec3(0.84, 0.87, 0.93), 0.8 * overcast());
}

// Light as it reaches the eye from this offset. Haze scatters blue most.
vec3 through_haze(vec3 light, vec3 offset) {
    float away = length(offset);
    vec3 clear = exp(-haze * away * vec3(0.72, 0.92, 1.3));
    return mix(sky(vec3(offset.xy, 0.06 * away * clear.b) / away), light, clear);
}

// The strength of the gust at a place, from 0 in a lull to 1.
float gust(vec2 place, float blur) {
    vec2 along = vec2(dot(place, downwind) - GUST_SPEED * time, 0.55 * dot(place, vec2(-downwind.y, downwind.x)));
    return smoothstep(0.3, 0.75, textureLod(noise_map, along / 90.0 + noise_offset, blur).g);
}

// The share of the sun that the drifting clouds let through. The camera starts in the clear.
float sun_through_clouds(vec2 place) {
    vec2 drifted = place - CLOUD_SPEED * time * downwind;
    vec2 bend = 1500.0 * (1.0 - cos(drifted.yx / vec2(2300.0, 3100.0)));  // so that no repeat shows from high up
    float mass = textureLod(noise_map, (drifted + bend) / 3000.0 + noise_offset, 0.0).r;
    float gap = 0.25 * exp(-length(drifted) / 120.0);
    float edge = 0.07 + 0.2 * smoothstep(200.0, 2000.0, altitude);  // from high up, a hard edge looks painted on
    return 1.0 - 0.85 * smoothstep(0.0, edge, mass - gap - 0.72 + 0.42 * clouds + 0.5 * overcast()) * min(10.0 * clouds, 1.0);
}

// Grass that is pressed over shows its paler side.
vec3 meadow(vec3 paint, float sunshine, float gusting) {
    paint *= 1.0 + min(wind, 1.5) * (gusting - 0.4) * vec3(0.55, 0.36, 0.6);
    return paint * (skylight() + sunshine * sunlight());
}

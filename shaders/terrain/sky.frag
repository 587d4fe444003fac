// Lays the pass called "subject" over a sky with one layer of cloud.
#include "lib/finish.glsl"
#include "lib/perlin.glsl"
#include "terrain/air.glsl"

uniform sampler2D subject;
out vec4 color;

const float CLOUD_HEIGHT = 1500.0, CLOUD_SIZE = 1500.0, HAZE_HEIGHT = 120.0;

void main() {
    vec3 ray = normalize(vec3((2.0 * frame_pixel() - resolution) / resolution.x, -focal_length) * camera);
    vec2 overhead = (CLOUD_HEIGHT * ray.xy / (max(ray.z, 0.0) + 0.16) - CLOUD_SPEED * time * downwind) / CLOUD_SIZE + noise_offset;
    float mass = billows(overhead, 6), cover = mass + 0.9 * (clouds - 0.58) + 0.6 * overcast();
    float rim = mass - billows(overhead + 0.13 * (sun.xy - 0.8 * ray.xy), 3);
    vec3 light = sky(ray) + sunlight() * (0.5 * pow(max(dot(ray, sun), 0.0), 300.0) + 9.0 * smoothstep(0.9998, 0.99986, dot(ray, sun)));
    vec3 shade = mix(sky(ray), mix(vec3(0.42, 0.46, 0.58), vec3(0.3, 0.24, 0.36), sunset()), 0.6);
    vec3 lit = mix(0.62 + 0.33 * sunlight(), vec3(1.1, 0.62, 0.4), sunset());
    lit = mix(lit, sky(vec3(ray.xy, 0.0)), 0.8 * overcast());
    vec3 cloud = mix(shade, lit, smoothstep(-0.25, 0.2, 0.6 * rim + 0.2 - 0.7 * cover + 0.55 * overcast()));
    light = mix(light, cloud, smoothstep(0.0, 0.22, cover) * smoothstep(0.0, 0.09, ray.z) * min(10.0 * clouds, 1.0));
    float fog = haze * HAZE_HEIGHT / (max(ray.z, 0.0) + 0.05);
    light = mix(sky(vec3(ray.xy, 0.0)), light, exp(-fog * fog));
    color = dither(finish(over(texture(subject, tile_uv()), vec4(light, 1.0))));
}

// Growth and the breeze. escherly_nb/plants/dressing/forms.py does the same.
#include "lib/frame.glsl"
#include "lib/perlin.glsl"

uniform float growth;  // seconds
uniform float breeze;

const float LOOP_SECONDS = 6.0, LAST_FRONT = 1.15, SMALL_LEAF = 0.05;

// How far growth has come along the wood, which is 1 long.
float front() {
    return growth > 0.0 ? LAST_FRONT * sin(1.5707964 * clamp(time / growth, 0.0, 1.0)) : LAST_FRONT;
}

// Noise that drifts by `cells` in a loop, less what it was when growth ended.
float drifting(vec2 point, float cells) {
    float drift = cells * fract((time - growth) / LOOP_SECONDS);
    if (drift == 0.0) return 0.0;
    return perlin(point - vec2(drift, 0.0), cells) - perlin(point, cells);
}

// `age` is the distance from the root, and how much farther growth goes until this is full size.
vec3 posed(vec3 anchor, vec3 offset, vec2 age, float leaf) {
    offset *= clamp((front() - age.x) / age.y, 0.0, 1.0);
    vec3 point = anchor + offset;
    float gust = drifting(vec2(0.7 * point.x + 0.3, 0.5 * (point.y + point.z) + 0.4), 3.0);
    float flutter = drifting(7.0 * vec2(point.x + 0.4 * point.y, point.z + point.y), 12.0);
    vec3 sway = 0.045 * gust * vec3(1.0, 0.3, -0.8 * point.x) + 0.007 * flutter * vec3(1.0, -1.0, 0.7);
    float along_leaf = leaf * length(offset);
    float flap = 0.5 * breeze * flutter * along_leaf * clamp(2.0 - along_leaf / SMALL_LEAF, 0.0, 1.0);
    float flex = breeze * (age.x + along_leaf) * (age.x + along_leaf);
    return point + flex * sway + vec3(0.0, 0.0, flap);
}

// Metal under a soft dome and three lamps, in view space. A metal has no diffuse colour: it is
// black unless there is something to reflect, so the dome is lit on every side.
const float PI = 3.14159265;

const vec3 DOME_ZENITH = normalize(vec3(-0.48, 0.84, 0.25));
const vec3 DOME_BRIGHT = vec3(1.55, 1.48, 1.34);
const vec3 DOME_DARK = vec3(0.17, 0.18, 0.25);

const vec3 KEY = normalize(vec3(-0.45, 0.80, 0.40));
const vec3 FILL = normalize(vec3(-0.80, -0.35, 0.45));
const vec3 RIM = normalize(vec3(0.90, 0.15, 0.10));
const vec3 KEY_LIGHT = vec3(1.30, 1.20, 1.00);
const vec3 FILL_LIGHT = vec3(0.45, 0.42, 0.40);
const vec3 RIM_LIGHT = vec3(0.30, 0.40, 0.55);

const float GLINT = 0.10;  // the share of a lamp's reflection that keeps the lamp's own colour

// Cook and Torrance's specular term without Fresnel, times cos(incidence): GGX facets, and
// Hammon's approximation of Smith's masking.
float lobe(vec3 n, vec3 to_eye, vec3 to_lamp, float roughness) {
    float alpha = roughness * roughness;
    float lit = max(dot(n, to_lamp), 0.0), seen = max(dot(n, to_eye), 0.05);
    float aligned = dot(n, normalize(to_eye + to_lamp));
    float spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (PI * spread * spread) * lit * 0.5
        / mix(2.0 * lit * seen, lit + seen, alpha);
}

vec3 studio_metal(vec3 base, float roughness, vec3 n, vec3 to_eye) {
    float grazing = 1.0 - clamp(dot(n, to_eye), 0.0, 1.0);
    float fresnel = grazing * grazing * grazing * grazing * grazing;  // Schlick
    vec3 reflectance = mix(base, vec3(1.0), fresnel * (1.0 - roughness) * 0.5);

    // A rough surface gathers light from around its normal, a smooth one from the mirror ray.
    vec3 gathered = normalize(mix(reflect(-to_eye, n), n, 0.3 + 0.7 * roughness));
    float height = 0.5 + 0.5 * dot(gathered, DOME_ZENITH);
    vec3 dome = mix(DOME_DARK, DOME_BRIGHT, height * height);

    vec3 lamps = KEY_LIGHT * lobe(n, to_eye, KEY, roughness)
        + FILL_LIGHT * lobe(n, to_eye, FILL, roughness)
        + RIM_LIGHT * lobe(n, to_eye, RIM, roughness);
    return reflectance * dome + mix(reflectance, vec3(1.0), GLINT) * lamps;
}

// Leaves most of the range alone, and rolls the brightest light off toward white.
vec3 tone_map(vec3 light) {
    const float KNEE = 0.75;
    float peak = max(light.r, max(light.g, light.b));
    float excess = max(peak - KNEE, 0.0);
    float kept = min(peak, KNEE) + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
    return mix(light * kept / max(peak, 1e-5), vec3(kept), excess / (excess + 4.0));
}

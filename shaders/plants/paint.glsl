// A shade is a hue, and shares of the sun and the sky. escherly_nb/plants/dressing/dress.py
// explains it, and does the same.
uniform sampler2D paints;
uniform vec3 sun_color;
uniform vec3 sky_color;
uniform float bounce;

vec3 colored(vec3 shade) {
    vec3 paint = texelFetch(paints, ivec2(255.0 * shade.x + 0.5, 0), 0).rgb;
    vec3 light = shade.y * sun_color + mix(shade.z, 1.0, bounce) * sky_color;
    return shade.z < 0.0 ? paint : paint * light;
}

// Folds the Poincaré disc into its kite. tilings/disc.py has the geometry.
uniform sampler2D recolorings;   // for the rotation about B, back and forth; and for each about A
uniform vec2 kite;               // the width and height of the kite, whose box is the cell
uniform vec3 arc;                // the circle of the kite's far side: its centre, and its radius squared
uniform float order;             // of the rotation about the middle
uniform vec4 slide;              // the glide's matrix, as its first row
uniform vec3 sliding;            // its half length; the steps in a period; how one step recolours
uniform vec2 rim;                // the disc's radius in the view, and the width of its line

const int MOST_FOLDS = 40;

int composed(int outer, int inner) {
    int both = 0;
    for (int n = 0; n < 24; n += 3) both |= ((outer >> 3 * ((inner >> n) & 7)) & 7) << n;
    return both;
}

// A motion of the disc is (az + b) / (conj(b) z + conj(a)). Its four numbers are a and b.
vec2 moved(vec4 motion, vec2 z) {
    vec4 mirrored = motion * vec4(1.0, -1.0, 1.0, -1.0);
    return divided(product(motion.xy, z) + motion.zw, product(mirrored.zw, z) + mirrored.xy);
}

vec3 on_tile(vec2 place, vec3 one, vec3 other) {
    vec2 z = moved(vec4(one, other.x), (place - vec2(0.0, 0.5)) * kite);
    return vec3(z, 1.0 - dot(z, z));
}

Folded folded(vec2 z) {
    z *= min(1.0 / rim.x, 0.9995 / (length(z) + 1e-9));
    float magnified = 1.0 / (1.0 - dot(z, z));
    float steps = fract(time / period) * sliding.y, whole = floor(steps + 0.5), part = whole - steps;
    vec4 back = (vec4(sinh((1.0 - part) * sliding.x), 0.0, 0.0, 0.0) + sinh(part * sliding.x) * slide) / sinh(sliding.x);
    z = moved(back, z);
    int recolored = SAME_COLORS;
    for (int n = 0; n < int(whole); n++) recolored = composed(recolored, int(sliding.z));

    float wedge = 6.2831853 / order;
    for (int fold = 0; fold < MOST_FOLDS; fold++) {
        float turns = floor(atan(z.y, z.x + 1e-12) / wedge + 0.5);
        z = product(z, vec2(cos(turns * wedge), -sin(turns * wedge)));
        recolored = composed(recolored, int(entry(recolorings, 2 + int(mod(turns + 0.5, order)))));
        float side = z.y < 0.0 ? -1.0 : 1.0;
        vec2 away = vec2(z.x, side * z.y) - arc.xy;
        if (dot(away, away) >= arc.z) break;
        z = (arc.xy + arc.z * away / dot(away, away)) * vec2(1.0, -side);
        recolored = composed(recolored, int(entry(recolorings, int(side < 0.0))));
    }
    return Folded(z / kite + vec2(0.0, 0.5), magnified, recolored);
}

vec4 rimmed(vec3 light, float radius, float pixel) {
    vec2 past = clamp((radius - rim.x - vec2(0.0, rim.y)) / pixel + 0.5, 0.0, 1.0);
    return mix(vec4(mix(light, to_linear(ink), past.x), 1.0), background, past.y);
}

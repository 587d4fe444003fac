// Complex numbers that carry a derivative: the value in xy, and its rate of change in zw.
// escherly_nb/droste/formulas.py has the same operations.
#include "lib/frame.glsl"

const vec4 C_ONE = vec4(1, 0, 0, 0), C_I = vec4(0, 1, 0, 0);

vec2 product(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// With no square that could overflow.
float modulus(vec2 a) {
    float larger = max(max(abs(a.x), abs(a.y)), 1e-37);
    return larger * length(a / larger);
}

vec2 quotient(vec2 a, vec2 b) {
    float size = max(modulus(b), 1e-30);
    return product(a / size, vec2(b.x, -b.y) / size);
}

vec4 chained(vec2 value, vec2 derivative, vec4 z) { return vec4(value, product(derivative, z.zw)); }

vec4 c_plus(vec4 a, vec4 b) { return a + b; }
vec4 c_minus(vec4 a, vec4 b) { return a - b; }
vec4 c_negative(vec4 z) { return -z; }
vec4 c_conj(vec4 z) { return z * vec4(1, -1, 1, -1); }
vec4 c_re(vec4 z) { return vec4(z.x, 0, z.z, 0); }
vec4 c_im(vec4 z) { return vec4(z.y, 0, z.w, 0); }
vec4 c_times(vec4 a, vec4 b) { return vec4(product(a.xy, b.xy), product(a.zw, b.xy) + product(a.xy, b.zw)); }

vec4 c_over(vec4 a, vec4 b) {
    vec2 w = quotient(a.xy, b.xy);
    return vec4(w, quotient(a.zw - product(w, b.zw), b.xy));
}

vec4 c_exp(vec4 z) {
    vec2 w = exp(clamp(z.x, -70.0, 70.0)) * vec2(cos(z.y), sin(z.y));
    return chained(w, w, z);
}

vec4 c_log(vec4 z) {
    float angle = z.y == 0.0 ? (z.x < 0.0 ? 3.14159265 : 0.0) : atan(z.y, z.x);
    return vec4(log(max(modulus(z.xy), 1e-37)), angle, quotient(z.zw, z.xy));
}

vec4 c_power(vec4 z, vec4 n) { return c_exp(c_times(n, c_log(z))); }
vec4 c_sqrt(vec4 z) { return c_exp(0.5 * c_log(z)); }
vec4 c_abs(vec4 z) { return c_exp(c_re(c_log(z))); }
vec4 c_arg(vec4 z) { return c_im(c_log(z)); }
vec4 c_strip(vec4 w, vec4 period) { return w - C_ONE * period.x * ceil(w.x / period.x); }

vec4 c_sinh(vec4 z) { return 0.5 * (c_exp(z) - c_exp(-z)); }
vec4 c_cosh(vec4 z) { return 0.5 * (c_exp(z) + c_exp(-z)); }
vec4 c_tanh(vec4 z) { return c_over(c_sinh(z), c_cosh(z)); }
vec4 c_sin(vec4 z) { return c_times(-C_I, c_sinh(c_times(C_I, z))); }
vec4 c_cos(vec4 z) { return c_cosh(c_times(C_I, z)); }
vec4 c_tan(vec4 z) { return c_over(c_sin(z), c_cos(z)); }

vec4 c_asin(vec4 z) {
    float side = z.y > 0.0 ? -1.0 : 1.0;  // it is odd, and on this side no digits cancel
    return side * c_times(-C_I, c_log(c_times(C_I, side * z) + c_sqrt(C_ONE - c_times(z, z))));
}

vec4 c_acos(vec4 z) { return 1.57079633 * C_ONE - c_asin(z); }

vec4 c_atan(vec4 z) {
    vec4 turned = c_times(C_I, z);
    return c_times(0.5 * C_I, c_log(C_ONE - turned) - c_log(C_ONE + turned));
}

// Calls a Shadertoy source, whose alpha means nothing. Its macros may have taken any short name.
out vec4 escherly_color;

void main() {
    escherly_begin();
    vec4 escherly_drawn = vec4(0.0);
    vec2 escherly_pixel = vec2(escherly_coord());
    mainImage(escherly_drawn, escherly_pixel);
    escherly_color = vec4(vec3(escherly_drawn), 1.0);
}

in vec2 offset;
flat in float radius;
flat in vec3 light;
out vec4 color;

void main() {
    // A disc smaller than a pixel keeps a pixel's size and fades instead.
    float drawn = max(radius, 0.7);
    float cover = clamp(drawn + 0.5 - length(offset), 0.0, 1.0) * radius * radius / (drawn * drawn);
    color = vec4(light, 1.0) * cover;
}

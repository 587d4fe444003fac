in vec2 from_center;
flat in float radius;
flat in vec3 light;
out vec4 color;

const float SMALLEST = 0.7;  // texels: a disc below this grows fainter instead

void main() {
    float cover = clamp(max(radius, SMALLEST) + 0.5 - length(from_center), 0.0, 1.0);
    color = vec4(light, 1.0) * cover * min(0.8 * radius / SMALLEST, 1.0);
}

in vec2 offset;
flat in float opacity;
out vec4 color;

void main() {
    color = vec4(opacity * opacity * (1.0 - smoothstep(0.7, 1.0, length(offset))));
}

in float unborn;
out vec4 color;

void main() {
    if (unborn > 0.0) discard;
    color = vec4(1.0);
}

// Paint that is lit already.
in vec4 light;
out vec4 color;

void main() {
    color = light;
}

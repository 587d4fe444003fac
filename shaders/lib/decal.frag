uniform sampler2D decal;  // premultiplied
in vec2 within;
out vec4 color;

void main() {
    color = texture(decal, within);
}

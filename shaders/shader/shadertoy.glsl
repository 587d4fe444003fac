// Calls a Shadertoy source, whose alpha means nothing.
out vec4 shadertoy_color;

void main() {
    mainImage(shadertoy_color, frame_pixel());
    shadertoy_color.a = 1.0;
}

// Opacity alone, for casting a shadow.
#include "cubes/seam.glsl"

flat in vec4 paint;
out vec4 color;

void main() {
    clip_at_seam();
    color = vec4(paint.a);
}

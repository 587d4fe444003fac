// A disc of the tree, in its own square from -1 to 1.
#include "lib/frame.glsl"

in vec2 corner;
in vec3 disc;  // its centre and radius
in vec3 tint;
out vec2 from_center;  // in texels
flat out float radius;
flat out vec3 light;

void main() {
    radius = 0.5 * disc.z * target_size.x;
    light = tint;
    from_center = corner * (radius + 1.5);
    gl_Position = vec4(disc.xy + 2.0 * from_center / target_size, 0.0, 1.0);
}

// The land, raised to the water's level wherever it lies below.
#include "terrain/air.glsl"
#include "terrain/soil.glsl"

uniform float water;

in vec3 polar;  // its distance, its compass bearing and its height
in vec3 surroundings;
centroid out vec3 bed;
centroid out vec4 soil;
centroid out vec3 skyline;

void main() {
    bed = vec3(polar.x * vec2(sin(polar.y), cos(polar.y)), polar.z);
    soil = soil_color();
    skyline = surroundings;
    gl_Position = project(vec3(bed.xy, max(bed.z, water)));
}

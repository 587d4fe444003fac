// One vertex of a plant, from the tables of escherly_nb/plants/dressing/parts.py or given outright.
#include "lib/table.glsl"

uniform mat3 camera;

struct Vertex {
    vec3 anchor;
    vec3 offset;
    vec2 age;
    float leaf;
    vec3 shade;
};

#if !defined(RINGS) && !defined(STROKES) && !defined(BLADES)
in vec3 anchor;
in vec3 offset;
in vec3 age_and_leaf;
in vec3 shade;

Vertex this_vertex() {
    return Vertex(anchor, offset, age_and_leaf.xy, age_and_leaf.z, shade);
}
#else
uniform sampler2D places;
uniform sampler2D shades;
uniform float stride;  // a rough picture draws one part in so many, and draws them larger
in float first;        // the batch's first row
#endif

#ifdef RINGS
uniform sampler2D spokes;
uniform sampler2D axes;
uniform vec3 to_sun;
in vec3 corner;  // its row in the batch, and the cosine and sine of its angle

Vertex this_vertex() {
    int index = int(first + corner.x);
    vec4 place = row_of(places, index);
    vec4 spoke = row_of(spokes, index);
    vec4 axis = row_of(axes, index);
    vec3 offset = corner.y * spoke.xyz + corner.z * cross(axis.xyz, spoke.xyz) + axis.w * axis.xyz;
    vec3 normal = offset / (length(offset) + 1e-12);
    vec3 facing = vec3(1.0, max(dot(normal, to_sun) + 0.25, 0.0), 0.85 + 0.25 * normal.z);
    vec2 age = vec2(place.w, max(spoke.w, 1e-6));
    return Vertex(place.xyz, sqrt(stride) * offset, age, 0.0, row_of(shades, index).xyz * facing);
}
#endif

#ifdef STROKES
uniform sampler2D steps;
in vec4 corner;  // its row in the batch, its end, and the cosine and sine of its angle round that

Vertex this_vertex() {
    int index = int(stride * (first + corner.x));
    vec4 place = row_of(places, index);  // with its hue
    vec4 limb = row_of(steps, index);    // with its radius
    vec3 eye = vec3(0.0, 0.0, 1.0) * camera;
    vec3 aside = normalize(cross(eye, limb.xyz + vec3(0.0, 0.0, 1e-9)));
    vec3 offset = corner.y * limb.xyz + limb.w * (corner.z * cross(aside, eye) + corner.w * aside);
    offset.z = max(offset.z, -place.z);  // the foot is cut off at the ground
    return Vertex(place.xyz, sqrt(stride) * offset, vec2(0.0, 1.0), 0.0, vec3(place.w, 0.0, -1.0));
}
#endif

#ifdef BLADES
uniform sampler2D lengths;
uniform sampler2D widths;
in vec4 corner;  // its row in the batch, how far along the midrib and out from it, and its half

Vertex this_vertex() {
    int index = int(stride * (first + corner.x));
    vec4 place = row_of(places, index);
    vec4 midrib = row_of(lengths, index);
    vec3 side = row_of(widths, index).xyz;
    vec4 shade = row_of(shades, index);
    vec3 lift = 0.3 * cross(midrib.xyz, side) / (length(midrib.xyz) + 1e-12);
    vec3 offset = corner.y * midrib.xyz + corner.z * side + abs(corner.z) * lift;
    shade.y = mix(shade.y, shade.w, corner.w);
    vec2 age = vec2(place.w, max(midrib.w, 1e-6));
    return Vertex(place.xyz, sqrt(stride) * offset, age, 1.0, shade.xyz);
}
#endif

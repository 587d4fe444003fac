// Rodrigues' formula: anticlockwise about a unit axis, in radians.
mat3 rotation(vec3 axis, float angle) {
    mat3 cross_with = mat3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return mat3(cos(angle)) + sin(angle) * cross_with + (1.0 - cos(angle)) * outerProduct(axis, axis);
}

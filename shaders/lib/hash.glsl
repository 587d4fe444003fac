// A number from 0 to 1 for each lattice point. Integer arithmetic is the same on every driver.
float hash(ivec2 point) {
    uint bits = uint(point.x) * 0x9E3779B1u + uint(point.y) * 0x85EBCA77u;
    bits = (bits ^ (bits >> 16)) * 0x7FEB352Du;
    bits = (bits ^ (bits >> 15)) * 0x846CA68Bu;
    return float(bits >> 8) / 16777216.0;
}

// In the order of faces.Surface.
const int PLAIN = 0, RADIAL = 1, TOON = 2, DEFOCUS = 3, GLASS = 4;

// One number of a long list, which is laid out in rows of 1,024.
float entry(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & 1023, index >> 10), 0).r;
}

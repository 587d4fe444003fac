// One number of a long list, which is laid out in rows of 1,024.
float entry(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & 1023, index >> 10), 0).r;
}

// One row of four numbers. Past the table's end they are all 0.
vec4 row_of(sampler2D table, int index) {
    int last = textureSize(table, 0).y - 1;
    return texelFetch(table, ivec2(index & 1023, min(index >> 10, last)), 0) * float(index >> 10 <= last);
}

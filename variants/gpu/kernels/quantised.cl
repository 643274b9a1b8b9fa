/* ggml's blocks. Each of these decodes the RUN weights from `first` on, which share their scales. */
#define RUN 16

FUNCTION float half_at(__global const uchar *bytes)
{
    return half_to_float(*(__global const ushort *)bytes);
}

FUNCTION void decode_q8_0(__global const uchar *row, int first, float *weights)
{
    __global const uchar *block = row + (long)(first / 32) * 34;
    float scale = half_at(block);
    UNROLLED(i, RUN)
        weights[i] = scale * (i8)block[2 + first % 32 + i];
}

FUNCTION void decode_q4_0(__global const uchar *row, int first, float *weights)
{
    __global const uchar *block = row + (long)(first / 32) * 18;
    float scale = half_at(block);
    UNROLLED(i, RUN)
        weights[i] = scale * ((block[2 + i] >> first % 32 / 4 & 15) - 8);
}

FUNCTION void decode_q4_k(__global const uchar *row, int first, float *weights)
{
    __global const uchar *block = row + (long)(first / 256) * 144;
    int place = first % 256, part = place / 32;
    int scales = block[4 + part % 4], minima = block[8 + part % 4], nibbles = block[12 + part % 4];
    float scale = half_at(block) * (part < 4 ? scales & 63 : scales >> 6 << 4 | (nibbles & 15));
    float minimum = half_at(block + 2) * (part < 4 ? minima & 63 : minima >> 6 << 4 | nibbles >> 4);
    UNROLLED(i, RUN)
        weights[i] = scale * (block[16 + part / 2 * 32 + place % 32 + i] >> part % 2 * 4 & 15) - minimum;
}

FUNCTION void decode_q6_k(__global const uchar *row, int first, float *weights)
{
    __global const uchar *block = row + (long)(first / 256) * 210;
    int side = first % 256 / 128, place = first % 128;
    __global const uchar *low = block + 64 * side + place % 64;
    __global const uchar *high = block + 128 + 32 * side + place % 32;
    float scale = half_at(block + 208) * (i8)block[192 + first % 256 / RUN];
    UNROLLED(i, RUN)
        weights[i] = scale * ((low[i] >> place / 64 * 4 & 15) + (high[i] >> place / 32 * 2 & 3) * 16 - 32);
}

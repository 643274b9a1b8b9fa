FUNCTION chunk_$out combine(chunk_$x x, chunk_$y y, gpu_walk walk)
{
    return narrow_chunk_$out(widen_chunk_$x(x) + widen_chunk_$y(y));
}

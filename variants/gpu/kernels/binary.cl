/* out = combine(x, y), element by element. */
KERNEL binary(__global $out *restrict out, __global const $x *restrict x,
              __global const $y *restrict y, __global const gpu_operand *restrict operands,
              gpu_walk walk)
{
    place at = locate(walk, get_local_id(0), GROUP);
    if (at.count == 0)
        return;
    span in_out = find(&operands[0], walk, at);
    span in_x = find(&operands[1], walk, at), in_y = find(&operands[2], walk, at);
    out += operands[0].start;
    x += operands[1].start;
    y += operands[2].start;
    write_$out(out, in_out, combine(read_$x(x, in_x), read_$y(y, in_y), walk));
}

#version 450
// Sums nine inputs into a tenth.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer source_a { uint a[]; };
layout(binding = 1) readonly buffer source_b { uint b[]; };
layout(binding = 2) readonly buffer source_c { uint c[]; };
layout(binding = 3) readonly buffer source_d { uint d[]; };
layout(binding = 4) readonly buffer source_e { uint e[]; };
layout(binding = 5) readonly buffer source_f { uint f[]; };
layout(binding = 6) readonly buffer source_g { uint g[]; };
layout(binding = 7) readonly buffer source_h { uint h[]; };
layout(binding = 8) readonly buffer source_i { uint i[]; };
layout(binding = 9) writeonly buffer result { uint sums[]; };

void main() {
    const uint n = gl_GlobalInvocationID.x;
    if (n < sums.length()) sums[n] = a[n] + b[n] + c[n] + d[n] + e[n] + f[n] + g[n] + h[n] + i[n];
}

#version 450
// Replaces each n by the nth Fibonacci number.
layout(local_size_x = 16) in;

layout(binding = 0) buffer elements { uint numbers[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= numbers.length()) return;
    uvec2 pair = uvec2(0, 1);
    for (uint n = numbers[i]; n != 0; --n) pair = uvec2(pair.y, pair.x + pair.y);
    numbers[i] = pair.x;
}

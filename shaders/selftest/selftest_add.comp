#version 450
// Adds a uniform to each element.
layout(local_size_x = 64) in;

layout(binding = 0) uniform parameters { float addend; };
layout(binding = 1) buffer elements { float numbers[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i < numbers.length()) numbers[i] += addend;
}

#version 450
// Adds 1 to each element but the first, which it never writes.
layout(local_size_x = 32) in;

layout(binding = 0) readonly buffer source { uint before[]; };
layout(binding = 1) writeonly buffer result { uint after[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i != 0 && i < before.length()) after[i] = before[i] + 1;
}

#version 450
// One pass of a 1/4, 1/2, 1/4 stencil, which repeats the elements at the ends.
layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer source { float before[]; };
layout(binding = 1) writeonly buffer result { float after[]; };

void main() {
    const int i = int(gl_GlobalInvocationID.x), last = before.length() - 1;
    if (i > last) return;
    precise const float blurred = 0.25 * before[max(i - 1, 0)] + 0.5 * before[i] + 0.25 * before[min(i + 1, last)];
    after[i] = blurred;
}

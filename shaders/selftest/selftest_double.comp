#version 450
// Doubles each element, in workgroups whose size is a specialization constant.
layout(local_size_x_id = 0) in;

layout(binding = 0) readonly buffer source { float numbers[]; };
layout(binding = 1) writeonly buffer result { float doubled[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i < numbers.length()) doubled[i] = 2 * numbers[i];
}

#version 450
// y = a x + y, with a and the count in push constants.
layout(local_size_x = 64) in;

layout(push_constant) uniform parameters {
    float a;
    uint count;
};
layout(binding = 0) readonly buffer source { float x[]; };
layout(binding = 1) buffer result { float y[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= count) return;
    precise const float sum = a * x[i] + y[i];
    y[i] = sum;
}

#version 450
// Uses a little of everything that a job can give: results = scale * source + shift + bias, over three axes.
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const double bias = 0;
layout(constant_id = 2) const bool negates = false;
layout(constant_id = 3) const uint spare_words = 1;

layout(push_constant) uniform pushed {
    uvec3 size;
    float scale;
};
layout(binding = 0) readonly buffer source { double numbers[]; };
layout(binding = 2) writeonly buffer result { double results[]; };
layout(binding = 5) uniform parameters { double shift; };
layout(binding = 7) buffer unused { uint never_touched; };

shared uint spare[2 * spare_words];

void main() {
    const uvec3 at = gl_GlobalInvocationID;
    if (gl_LocalInvocationIndex == 0) spare[0] = 0;
    if (any(greaterThanEqual(at, size))) return;
    const uint i = (at.z * size.y + at.y) * size.x + at.x;
    const double value = scale * numbers[i] + shift + bias;
    results[i] = negates ? -value : value;
}

#version 450
// One step of heat flowing along a rod, whose two ends are held at their temperatures.
layout(local_size_x = 64) in;

layout(push_constant) uniform parameters { float conductance; };
layout(binding = 0) readonly buffer source { float before[]; };
layout(binding = 1) writeonly buffer result { float after[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    const uint count = before.length();
    if (i >= count) return;  // The last workgroup reaches past the end.

    const bool is_end = i == 0 || i == count - 1;
    after[i] = is_end ? before[i] : before[i] + conductance * (before[i - 1] - 2 * before[i] + before[i + 1]);
}

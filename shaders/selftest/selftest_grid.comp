#version 450
// Writes each point of a grid its own coordinates.
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) writeonly buffer result { uint points[]; };

void main() {
    const uvec2 at = gl_GlobalInvocationID.xy;
    points[at.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + at.x] = 1000 * at.y + at.x;
}

#version 450
// Writes how many invocations a subgroup really has.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;

layout(binding = 0) buffer result { uint size; };

void main() { atomicMax(size, subgroupAdd(1u)); }

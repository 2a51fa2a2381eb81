// A workgroup of whole subgroups, whose size the host has pinned. It may be any size that Vulkan allows.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint lanes = 32;
layout(constant_id = 2) const uint items = 16;  // For each invocation.

const uint group_size = gl_WorkGroupSize.x, subgroups = group_size / lanes;

// Vulkan does not say how local indices fall into subgroups.
uint invocation() { return gl_SubgroupID * lanes + gl_SubgroupInvocationID; }

shared uint ticket;

// Hands out tiles in the order in which workgroups start, so that one never waits for another that has yet to.
uint take_ticket(address counter) {
    if (invocation() == 0) ticket = atomicAdd(words(counter).at[0], 1);
    barrier();
    return ticket;
}

// What a tile has told the tiles after it, in the top bits of a word whose other bits hold a sum.
const uint not_ready = 0, own_total = 1u << 30, running_total = 2u << 30, state_mask = 3u << 30;

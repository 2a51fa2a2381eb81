// Runs a caller's own shader.
#include <cstring>

#include "modules/vulkan/device_array.hpp"
#include "modules/vulkan/kernels/job_checks.hpp"
#include "modules/vulkan/kernels/kernels.hpp"
#include "modules/vulkan/kernels/launch.hpp"

namespace filldown::vulkan {
namespace {

std::vector<specialization> specializations_of(const shader_job& job) {
    std::vector<specialization> constants;
    for (const auto& [id, bytes] : job.constants) {
        constants.push_back({id, static_cast<std::uint32_t>(bytes.size()), 0});
        std::memcpy(&constants.back().bits, bytes.data(), bytes.size());
    }
    return constants;
}

/// The buffers, and then the uniforms.
std::vector<descriptor_slot> slots_of(const shader_job& job) {
    std::vector<descriptor_slot> slots;
    for (const shader_buffer& buffer : job.buffers)
        slots.push_back({buffer.binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    for (const shader_uniform& uniform : job.uniforms)
        slots.push_back({uniform.binding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
    return slots;
}

/// Validation takes far longer than a small job does, so it is remembered.
std::shared_ptr<const shader_interface> interface_of(const pipeline_description& shader,
                                                     const physical_device& device) {
    static recent_cache<shader_interface> by_layout[2];
    const bool scalar_layout = device.features_1_2.scalarBlockLayout;
    return by_layout[scalar_layout].find_or_build(
        shader.identity(), [&] { return std::make_shared<shader_interface>(reflect(shader, scalar_layout)); });
}

std::array<std::uint32_t, 3> groups_of(const shader_job& job, const shader_interface& needs,
                                       const VkPhysicalDeviceLimits& limits) {
    const shader_extent extent = job.groups ? *job.groups : *job.elements;
    std::array groups = {extent.x, extent.y, extent.z};
    for (std::size_t axis = 0; axis < groups.size(); ++axis) {
        if (job.elements)
            groups[axis] = static_cast<std::uint32_t>(divide_up(groups[axis], needs.workgroup_size[axis]));
        check_limit(fmt::format("the number of workgroups in {}", "xyz"[axis]), groups[axis],
                    limits.maxComputeWorkGroupCount[axis]);
    }
    return groups;
}

std::vector<buffer_range> descriptors_of(batch& commands, const shader_job& job, std::span<const device_array> arrays) {
    // A descriptor cannot be empty, but one byte holds no element.
    const auto or_one_byte = [&](const buffer_range& range) { return range.size != 0 ? range : commands.scratch(1); };
    std::vector<buffer_range> descriptors;
    for (const device_array& array : arrays) descriptors.push_back(or_one_byte(array.range()));
    for (const auto& [binding, bytes] : job.uniforms) {
        const buffer_range staged = commands.staging(bytes.size()), block = commands.scratch(bytes.size());
        std::ranges::copy(bytes, staged.mapped);
        commands.copy(staged, block);
        descriptors.push_back(or_one_byte(block));
    }
    return descriptors;
}

void dispatch_pass(batch& commands, const shader_job& job, dispatch_command pass) {
    for (std::size_t slot = 0; slot < pass.descriptors.size(); ++slot) {
        const bool written = slot < job.buffers.size() && job.buffers[slot].access != shader_access::read;
        (written ? pass.writes : pass.reads).push_back(pass.descriptors[slot]);
    }
    commands.dispatch(pass);
}

/// Passes alternate between the output and a spare array, starting with whichever makes the last write the output.
void dispatch_ping_pong(batch& commands, const shader_job& job, dispatch_command pass) {
    const auto descriptor_at = [&](std::uint32_t binding) -> buffer_range& {
        return pass.descriptors[static_cast<std::size_t>(find_binding(job.buffers, binding) - job.buffers.begin())];
    };
    buffer_range &source = descriptor_at(job.ping_pong->input_binding),
                 &target = descriptor_at(job.ping_pong->output_binding);
    const buffer_range output = target, spare = commands.scratch(job.ping_pong->passes > 1 ? output.size : 0);
    commands.copy(output.part(0, spare.size), spare);  // So that an element which no pass writes is the same in both.
    for (std::uint32_t left = job.ping_pong->passes; left != 0; --left) {
        target = left % 2 == 1 ? output : spare;
        dispatch_pass(commands, job, pass);
        source = target;
    }
}

}  // namespace

void run_shader(context& gpu, const shader_job& job) {
    const physical_device& device = gpu.physical();
    check_job(job, device.limits());
    const std::vector<specialization> constants = specializations_of(job);
    const std::vector<descriptor_slot> slots = slots_of(job);
    pipeline_description shader{job.code,  job.entry_point,
                                slots,     static_cast<std::uint32_t>(job.push_constants.size()),
                                constants, job.subgroup_size};

    const auto needs = interface_of(shader, device);
    check_bindings(job, *needs);
    check_support(*needs, shader, device);
    if (!can_choose_subgroup_size(device)) shader.subgroup_size = 0;
    dispatch_command pass{pipeline_for(gpu, shader), groups_of(job, *needs, device.limits()), job.push_constants};

    std::vector<device_array> arrays;
    for (const shader_buffer& buffer : job.buffers) {
        arrays.emplace_back(gpu, buffer.array, old_contents::needed, device.limits().minStorageBufferOffsetAlignment);
    }
    batch commands(gpu);
    pass.descriptors = descriptors_of(commands, job, arrays);
    job.ping_pong ? dispatch_ping_pong(commands, job, pass) : dispatch_pass(commands, job, pass);
    commands.run();
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        if (job.buffers[index].access != shader_access::read) arrays[index].publish();
    }
}

}  // namespace filldown::vulkan

// Pipelines and dispatch sizes for the fixed kernels.
#include "modules/vulkan/kernels/launch.hpp"

#include <algorithm>

#include "modules/vulkan/errors.hpp"

namespace filldown::vulkan {
namespace {

std::shared_ptr<const pipeline> specialise(context& gpu, pipeline_description description,
                                           std::span<const std::uint32_t> constants) {
    std::vector<specialization> numbered;
    for (const std::uint32_t constant : constants) {
        numbered.push_back({static_cast<std::uint32_t>(numbered.size()), sizeof constant, constant});
    }
    description.specializations = numbered;
    description.exact_floats = true;
    return pipeline_for(gpu, description);
}

}  // namespace

bool can_choose_subgroup_size(const physical_device& device) {
    const auto& sizes = device.subgroup_sizes;
    return device.subgroup_control.subgroupSizeControl && sizes.minSubgroupSize != sizes.maxSubgroupSize &&
           (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

std::shared_ptr<const pipeline> fixed_kernel(context& gpu, std::span<const std::uint32_t> spirv,
                                             std::size_t argument_bytes,
                                             std::initializer_list<std::uint32_t> constants) {
    return specialise(gpu, {.spirv = spirv, .push_constant_bytes = static_cast<std::uint32_t>(argument_bytes)},
                      constants);
}

workgroup_shape shape_for(const context& gpu, std::uint32_t subgroups, std::uint32_t items) {
    const physical_device& device = gpu.physical();
    constexpr VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    if ((device.properties_1_1.subgroupSupportedOperations & needed) != needed ||
        !device.subgroup_control.computeFullSubgroups) {
        throw engine_error(status_code::unsupported,
                           "the device lacks full subgroups, or their arithmetic, ballots or shuffles");
    }
    std::uint32_t lanes = device.properties_1_1.subgroupSize;
    if (can_choose_subgroup_size(device)) {
        lanes = std::clamp(32U, device.subgroup_sizes.minSubgroupSize, device.subgroup_sizes.maxSubgroupSize);
        subgroups = std::min(subgroups, device.subgroup_sizes.maxComputeWorkgroupSubgroups);
    }
    const VkPhysicalDeviceLimits& limits = device.limits();
    const std::uint32_t invocations =
        std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
    return {lanes, std::min(subgroups, invocations / lanes), items};
}

std::shared_ptr<const pipeline> fixed_kernel(context& gpu, std::span<const std::uint32_t> spirv,
                                             std::size_t argument_bytes, const workgroup_shape& shape,
                                             std::initializer_list<std::uint32_t> constants) {
    std::vector<std::uint32_t> all = {shape.invocations(), shape.lanes, shape.items};
    for (const std::uint32_t constant : constants) all.push_back(constant);
    return specialise(gpu,
                      {.spirv = spirv,
                       .push_constant_bytes = static_cast<std::uint32_t>(argument_bytes),
                       .subgroup_size = can_choose_subgroup_size(gpu.physical()) ? shape.lanes : 0,
                       .full_subgroups = true},
                      all);
}

std::array<std::uint32_t, 3> fold_groups(const context& gpu, std::uint64_t count) {
    const auto rows = std::max<std::uint64_t>(divide_up(count, gpu.physical().limits().maxComputeWorkGroupCount[0]), 1);
    return {static_cast<std::uint32_t>(divide_up(count, rows)), static_cast<std::uint32_t>(rows), 1};
}

bool may_look_back(const context& gpu) {
    return gpu.options.look_back.value_or(gpu.physical().properties_1_2.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY);
}

}  // namespace filldown::vulkan

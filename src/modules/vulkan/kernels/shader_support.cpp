// Whether the device, as the engine has set it up, can run a caller's shader.
#include <algorithm>
#include <bit>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include "modules/vulkan/kernels/launch.hpp"
#include "modules/vulkan/kernels/shader_interface.hpp"

namespace filldown::vulkan {
namespace {

/// Those that are part of Vulkan 1.2, and bear on a compute shader over buffers.
constexpr std::string_view core_extensions[] = {
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
};

bool has_capability(const physical_device& device, std::uint32_t capability) {
    const auto subgroups = [&](VkSubgroupFeatureFlags kind) {
        return (device.properties_1_1.subgroupSupportedOperations & kind) != 0;
    };
    const VkPhysicalDeviceVulkan12Properties& floats = device.properties_1_2;
    // A capability for floats does not say which widths the shader asks it for, so the device must allow any.
    constexpr auto by_width = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    switch (capability) {
        case spv::CapabilityMatrix:
        case spv::CapabilityShader:
        case spv::CapabilityDeviceGroup: return true;
        case spv::CapabilityFloat64: return device.features.shaderFloat64;
        case spv::CapabilityInt64: return device.features.shaderInt64;
        case spv::CapabilityInt16: return device.features.shaderInt16;
        case spv::CapabilityFloat16: return device.features_1_2.shaderFloat16;
        case spv::CapabilityInt8: return device.features_1_2.shaderInt8;
        case spv::CapabilityInt64Atomics:
            return device.features_1_2.shaderBufferInt64Atomics && device.features_1_2.shaderSharedInt64Atomics;
        case spv::CapabilityStorageBuffer16BitAccess: return device.features_1_1.storageBuffer16BitAccess;
        case spv::CapabilityStorageBuffer8BitAccess: return device.features_1_2.storageBuffer8BitAccess;
        case spv::CapabilityVariablePointers: return device.features_1_1.variablePointers;
        case spv::CapabilityVariablePointersStorageBuffer: return device.features_1_1.variablePointersStorageBuffer;
        case spv::CapabilityPhysicalStorageBufferAddresses: return device.features_1_2.bufferDeviceAddress;
        case spv::CapabilityVulkanMemoryModel: return device.features_1_2.vulkanMemoryModel;
        case spv::CapabilityVulkanMemoryModelDeviceScope: return device.features_1_2.vulkanMemoryModelDeviceScope;
        case spv::CapabilityDenormPreserve:
            return floats.denormBehaviorIndependence == by_width && floats.shaderDenormPreserveFloat16 &&
                   floats.shaderDenormPreserveFloat32 && floats.shaderDenormPreserveFloat64;
        case spv::CapabilityRoundingModeRTE:
            return floats.roundingModeIndependence == by_width && floats.shaderRoundingModeRTEFloat16 &&
                   floats.shaderRoundingModeRTEFloat32 && floats.shaderRoundingModeRTEFloat64;
        case spv::CapabilitySignedZeroInfNanPreserve:
            return floats.shaderSignedZeroInfNanPreserveFloat16 && floats.shaderSignedZeroInfNanPreserveFloat32 &&
                   floats.shaderSignedZeroInfNanPreserveFloat64;
        case spv::CapabilityGroupNonUniform: return subgroups(VK_SUBGROUP_FEATURE_BASIC_BIT);
        case spv::CapabilityGroupNonUniformVote: return subgroups(VK_SUBGROUP_FEATURE_VOTE_BIT);
        case spv::CapabilityGroupNonUniformArithmetic: return subgroups(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
        case spv::CapabilityGroupNonUniformBallot: return subgroups(VK_SUBGROUP_FEATURE_BALLOT_BIT);
        case spv::CapabilityGroupNonUniformShuffle: return subgroups(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
        case spv::CapabilityGroupNonUniformShuffleRelative: return subgroups(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT);
        case spv::CapabilityGroupNonUniformClustered: return subgroups(VK_SUBGROUP_FEATURE_CLUSTERED_BIT);
        case spv::CapabilityGroupNonUniformQuad: return subgroups(VK_SUBGROUP_FEATURE_QUAD_BIT);
        default: return false;
    }
}

/// The disassembler knows the names: this gives "OpCapability Int8".
std::string declaration_of(std::uint32_t capability) {
    const std::vector<std::uint32_t> code = {
        spv::MagicNumber, 0x10000, 0, 1, 0, 2 << spv::WordCountShift | spv::OpCapability, capability};
    std::string text;
    spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Disassemble(code, &text);
    return text.substr(0, text.find('\n'));
}

void check_features(const shader_interface& needs, const physical_device& device) {
    constexpr auto absent = "the shader declares {}, which this device or the engine does not offer";
    for (const std::uint32_t capability : needs.capabilities) {
        if (!has_capability(device, capability))
            refuse_shader(status_code::unsupported, absent, declaration_of(capability));
    }
    for (const std::string& extension : needs.extensions) {
        if (std::ranges::count(core_extensions, extension) == 0)
            refuse_shader(status_code::unsupported, absent, extension);
    }
}

void check_subgroup_size(std::uint32_t size, std::uint64_t invocations, const physical_device& device) {
    const bool varies = can_choose_subgroup_size(device);
    const std::uint32_t least = varies ? device.subgroup_sizes.minSubgroupSize : device.properties_1_1.subgroupSize;
    const std::uint32_t most = varies ? device.subgroup_sizes.maxSubgroupSize : least;
    if (!std::has_single_bit(size)) refuse_job("the subgroup size {} is not a power of two", size);
    if (size < least || size > most) {
        refuse_shader(status_code::unsupported, "the subgroup size is {}, and the device offers {}", size,
                      varies ? fmt::format("{} to {}", least, most) : fmt::format("only {}", least));
    }
    if (varies) {
        check_limit("the number of subgroups in a workgroup", divide_up(invocations, size),
                    device.subgroup_sizes.maxComputeWorkgroupSubgroups);
    }
}

}  // namespace

void check_support(const shader_interface& needs, const pipeline_description& shader, const physical_device& device) {
    check_features(needs, device);
    const VkPhysicalDeviceLimits& limits = device.limits();
    std::uint64_t invocations = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        check_limit(fmt::format("the workgroup's size in {}", "xyz"[axis]), needs.workgroup_size[axis],
                    limits.maxComputeWorkGroupSize[axis]);
        invocations *= needs.workgroup_size[axis];
    }
    check_limit("the number of invocations in a workgroup", invocations, limits.maxComputeWorkGroupInvocations);
    check_limit("the size of shared memory", needs.shared_bytes, limits.maxComputeSharedMemorySize);
    check_limit("the size of the push constants", shader.push_constant_bytes, limits.maxPushConstantsSize);
    if (shader.subgroup_size != 0) check_subgroup_size(shader.subgroup_size, invocations, device);

    const auto uniforms = static_cast<std::size_t>(
        std::ranges::count(shader.slots, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &descriptor_slot::type));
    check_limit("the number of storage buffers", shader.slots.size() - uniforms,
                std::min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers));
    check_limit("the number of uniform blocks", uniforms,
                std::min(limits.maxPerStageDescriptorUniformBuffers, limits.maxDescriptorSetUniformBuffers));
    check_limit("the number of bindings", shader.slots.size(), limits.maxPerStageResources);
}

}  // namespace filldown::vulkan

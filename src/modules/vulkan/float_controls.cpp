// Capabilities go at the start of a module, and execution modes after its entry point.
#include "modules/vulkan/float_controls.hpp"

#include <spirv/unified1/spirv.hpp>

namespace filldown::vulkan {

std::vector<std::uint32_t> with_float_controls(std::span<const std::uint32_t> spirv,
                                               const VkPhysicalDeviceVulkan12Properties& offered) {
    constexpr std::size_t header_words = 5;
    const auto first_instruction = spirv.begin() + header_words;
    auto entry_point = first_instruction;
    while ((*entry_point & spv::OpCodeMask) != spv::OpEntryPoint) entry_point += *entry_point >> spv::WordCountShift;
    const auto rest = entry_point + (*entry_point >> spv::WordCountShift);
    const std::uint32_t function = entry_point[2];

    std::vector<std::uint32_t> code(spirv.begin(), first_instruction), modes;
    const auto ask = [&](spv::Capability capability, spv::ExecutionMode mode, bool for_float32, bool for_float64) {
        const auto add_mode = [&](std::uint32_t width) {
            modes.insert(modes.end(), {4 << spv::WordCountShift | spv::OpExecutionMode, function, mode, width});
        };
        if (for_float32) add_mode(32);
        if (for_float64) add_mode(64);
        if (for_float32 || for_float64)
            code.insert(code.end(), {2 << spv::WordCountShift | spv::OpCapability, capability});
    };
    constexpr auto by_width = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    const bool denormals_by_width = offered.denormBehaviorIndependence == by_width;
    const bool rounding_by_width = offered.roundingModeIndependence == by_width;
    ask(spv::CapabilitySignedZeroInfNanPreserve, spv::ExecutionModeSignedZeroInfNanPreserve,
        offered.shaderSignedZeroInfNanPreserveFloat32, offered.shaderSignedZeroInfNanPreserveFloat64);
    ask(spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve, false,
        denormals_by_width && offered.shaderDenormPreserveFloat64);
    ask(spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE,
        rounding_by_width && offered.shaderRoundingModeRTEFloat32,
        rounding_by_width && offered.shaderRoundingModeRTEFloat64);

    code.insert(code.end(), first_instruction, rest);
    code.insert(code.end(), modes.begin(), modes.end());
    code.insert(code.end(), rest, spirv.end());
    return code;
}

}  // namespace filldown::vulkan

// Asks a device for IEEE 754 behaviour in the module's own kernels.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <vector>

namespace filldown::vulkan {

/// Valid code with one entry point, and each execution mode for floats that the device lets it ask for. Without them a
/// driver may assume that nothing is infinite, and round towards zero. The known-answer test checks the rest.
std::vector<std::uint32_t> with_float_controls(std::span<const std::uint32_t> spirv,
                                               const VkPhysicalDeviceVulkan12Properties& offered);

}  // namespace filldown::vulkan

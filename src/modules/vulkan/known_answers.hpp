// Vulkan promises little for float64, so a device has to show that it gives the CPU's bits.
#pragma once

#include "modules/vulkan/context.hpp"

namespace filldown::vulkan {

/// Throws, with the first sum that the device got wrong.
void check_known_answers(context& gpu);

}  // namespace filldown::vulkan

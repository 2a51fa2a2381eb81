// Runs a fused kernel over the rows of an evaluation.
#pragma once

#include "modules/vulkan/fused/fused_kernel.hpp"

namespace filldown::vulkan {

void evaluate(context& gpu, const fused_kernel& kernel, const evaluation& work);

}  // namespace filldown::vulkan

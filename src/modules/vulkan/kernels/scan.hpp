// A scan as one step of a batch, for kernels that are built on it.
#pragma once

#include "modules/vulkan/batch.hpp"

namespace filldown::vulkan {

/// The input is not empty, and may be the output.
void record_scan(context& gpu, batch& commands, scan_kind kind, element_type type, const buffer_range& input,
                 const buffer_range& output);

}  // namespace filldown::vulkan

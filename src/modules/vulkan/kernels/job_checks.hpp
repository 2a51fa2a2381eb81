// Whether a caller's job makes sense, and matches its shader. Each throws the cause if not.
#pragma once

#include <algorithm>

#include "filldown/shader.hpp"
#include "modules/vulkan/kernels/shader_interface.hpp"

namespace filldown::vulkan {

void check_job(const shader_job& job, const VkPhysicalDeviceLimits& limits);
void check_bindings(const shader_job& job, const shader_interface& needs);

/// The end of `items` if none has that binding.
template <class Item>
auto find_binding(std::span<const Item> items, std::uint32_t binding) {
    return std::ranges::find(items, binding, &Item::binding);
}

}  // namespace filldown::vulkan

// Moves bytes between the host's memory and the device's. Each call returns when they have arrived.
#pragma once

#include "modules/vulkan/context.hpp"
#include "modules/vulkan/host_layout.hpp"

namespace filldown::vulkan {

void upload(context& gpu, const host_layout& from, const buffer_range& to);
void download(context& gpu, const buffer_range& from, const host_layout& to);
void upload(context& gpu, const std::byte* from, const buffer_range& to);
void download(context& gpu, const buffer_range& from, std::byte* to);
void copy_on_device(context& gpu, const buffer_range& from, const buffer_range& to);

/// Between any two arrays of one type and length.
void copy_array(context& gpu, const array_ref& from, const array_ref& to);

/// Where a resident array's elements lie. Throws if they reach past its end.
buffer_range resident_range(const array_ref& array);
/// Likewise for an array in host memory. Throws if it has none.
std::span<std::byte> host_bytes(const array_ref& array);

}  // namespace filldown::vulkan

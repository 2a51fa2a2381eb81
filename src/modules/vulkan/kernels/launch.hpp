// What the fixed kernels share on the host: their pipelines, their dispatches, and what the device lets them assume.
#pragma once

#include <initializer_list>

#include "filldown/shader.hpp"
#include "modules/vulkan/batch.hpp"

namespace filldown::vulkan {

constexpr bool is_wide(element_type type) { return size_of(type) == 8; }
constexpr bool is_real(element_type type) { return type != element_type::uint32; }

/// `constants` are the shader's specialization constants, from id 0 on.
std::shared_ptr<const pipeline> fixed_kernel(context& gpu, std::span<const std::uint32_t> spirv,
                                             std::size_t argument_bytes,
                                             std::initializer_list<std::uint32_t> constants);

/// The workgroup of a shader that includes subgroups.glsl.
struct workgroup_shape {
    std::uint32_t lanes;
    std::uint32_t subgroups;
    std::uint32_t items;

    std::uint32_t invocations() const { return lanes * subgroups; }
    std::uint32_t tile_size() const { return invocations() * items; }
};

/// As many subgroups as asked for, or as the device allows. Throws if it lacks the subgroup operations.
workgroup_shape shape_for(const context& gpu, std::uint32_t subgroups, std::uint32_t items);

/// `constants` follow the shape's own three.
std::shared_ptr<const pipeline> fixed_kernel(context& gpu, std::span<const std::uint32_t> spirv,
                                             std::size_t argument_bytes, const workgroup_shape& shape,
                                             std::initializer_list<std::uint32_t> constants);

/// At least `count` workgroups, numbered as group_index() in arrays.glsl numbers them.
std::array<std::uint32_t, 3> fold_groups(const context& gpu, std::uint64_t count);

/// Whether a workgroup may wait for one that started before it. Vulkan itself does not promise that the other runs.
bool may_look_back(const context& gpu);

bool can_choose_subgroup_size(const physical_device& device);

}  // namespace filldown::vulkan

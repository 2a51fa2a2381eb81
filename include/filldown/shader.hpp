// The caller's own compute shader, as compute_engine::run_shader takes it. Nothing here owns memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "filldown/array.hpp"

namespace filldown {

enum class shader_access : std::uint32_t {
    read,  ///< The shader must declare the buffer `readonly`.
    read_write,
};

/// A storage buffer in descriptor set 0. An array that is written overlaps no other.
struct shader_buffer {
    std::uint32_t binding = 0;
    array_ref array;
    shader_access access = shader_access::read;
};

/// A uniform block in descriptor set 0, laid out as the shader declares it.
struct shader_uniform {
    std::uint32_t binding = 0;
    std::span<const std::byte> bytes;
};

/// A specialization constant. Its bytes are as many as its type has, and four for a boolean.
struct shader_constant {
    std::uint32_t id = 0;
    std::span<const std::byte> bytes;
};

/// Runs the shader `passes` times in one submit. Each pass reads at `input_binding` what the one before it wrote at
/// `output_binding`. The result ends in the output, and the input stays as it was.
struct shader_ping_pong {
    std::uint32_t input_binding = 0;
    std::uint32_t output_binding = 1;
    std::uint32_t passes = 1;
};

struct shader_extent {
    std::uint32_t x = 1, y = 1, z = 1;
};

struct shader_job {
    std::span<const std::uint32_t> code;  ///< SPIR-V for Vulkan 1.2 or earlier.
    const char* entry_point = "main";

    std::span<const shader_buffer> buffers;
    std::span<const shader_uniform> uniforms;
    std::span<const std::byte> push_constants;
    std::span<const shader_constant> constants;
    std::uint32_t subgroup_size = 0;  ///< The size that the shader requires; 0 leaves it to the device.

    /// Give one of the two. `elements` is rounded up to whole workgroups, so the shader checks its bounds.
    std::optional<shader_extent> groups;
    std::optional<shader_extent> elements;

    std::optional<shader_ping_pong> ping_pong;
};

/// The bytes of a uniform block, of push constants or of a specialization constant.
template <class Plain>
std::span<const std::byte> bytes_of(const Plain& object) {
    return std::as_bytes(std::span<const Plain, 1>(&object, 1));
}

/// A temporary would be gone before the job runs.
template <class Plain>
void bytes_of(const Plain&&) = delete;

}  // namespace filldown

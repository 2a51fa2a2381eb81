// The 64-bit words that a fused kernel reads: all that varies between evaluations of one shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "filldown/primitives.hpp"

namespace filldown::vulkan {

constexpr bool is_tiled(array_use use) { return use == array_use::load || use == array_use::store; }
constexpr bool is_written(array_use use) { return use == array_use::store || use == array_use::scatter; }

/// These come first, then each array's address, then the constants that the program names.
enum parameter : std::uint32_t {
    row_count_parameter,
    first_row_parameter,
    flags_parameter,
    table_parameter,
    first_array_parameter
};

/// Atomics on one cache line run one at a time, so workgroups take turns among this many copies of the flags.
inline constexpr std::size_t flag_copies = 16;

struct parameter_layout {
    std::size_t array_count = 0;
    std::vector<std::uint64_t> named_constants;  ///< Their indices, ascending
    bool reads_table = false;                    ///< Whether the kernel also indexes the constants, in memory.
    bool raises = false;
    /// A uniform block is as quick to read as a register, but cannot be large. The other kind is a storage buffer.
    bool uniform = true;

    std::size_t first_constant() const { return first_array_parameter + array_count; }
    /// Even, since a uniform array's stride is 16 bytes.
    std::size_t word_count() const { return (first_constant() + named_constants.size() + 1) / 2 * 2; }
    /// The flags in one copy, which fills whole lines of 128 bytes: one for each array, and one more for loops.
    std::size_t flag_stride() const { return (array_count / 32 + 1) * 32; }
};

}  // namespace filldown::vulkan

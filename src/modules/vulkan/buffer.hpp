// Memory that a device can reach.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "filldown/array.hpp"

namespace filldown::vulkan {

/// Bytes of a buffer, as commands, kernels and the host name them. It owns nothing.
struct buffer_range {
    VkBuffer handle = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
    VkDeviceAddress address = 0;
    std::byte* mapped = nullptr;  ///< Null if the host cannot see it.

    buffer_range part(VkDeviceSize first, VkDeviceSize length) const {
        return {handle, offset + first, length, address + first, mapped ? mapped + first : nullptr};
    }

    /// Empty if the two do not overlap.
    buffer_range shared_with(const buffer_range& other) const {
        const VkDeviceSize start = std::max(offset, other.offset);
        const VkDeviceSize end = std::min(offset + size, other.offset + other.size);
        return handle == other.handle && start < end ? part(start - offset, end - start) : buffer_range{};
    }
};

class memory_block;
class memory_pool;

/// A range on loan from a pool. It has to outlive the commands that use it.
class buffer {
public:
    buffer() = default;
    buffer(memory_pool& pool, memory_block& block, const buffer_range& range) : block_(&block, {&pool, range}) {}

    const buffer_range& range() const { return block_.get_deleter().range; }

private:
    struct loan {
        memory_pool* pool;
        buffer_range range;

        void operator()(memory_block* block) const;
    };

    std::unique_ptr<memory_block, loan> block_{nullptr, loan{}};
};

}  // namespace filldown::vulkan

struct filldown::resident_array {
    vulkan::buffer memory;
};

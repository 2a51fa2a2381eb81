// Lends buffers out of a few large blocks, since a device allocates slowly and only a few thousand times.
#pragma once

#include <list>
#include <mutex>

#include "modules/vulkan/memory_block.hpp"

namespace filldown::vulkan {

enum class memory_place { device, host };

class memory_pool {
public:
    /// Suits any descriptor on any device.
    static constexpr VkDeviceSize alignment = 256;

    memory_pool(device& owner, memory_place place, const settings& options);

    /// Its contents are undefined. Throws `out_of_memory`. A size of 0 gives an empty range.
    buffer allocate(VkDeviceSize size);

    VkDeviceSize bytes_held() const;

private:
    friend class buffer;

    void give_back(memory_block& block, const buffer_range& range);
    memory_block& grow(VkDeviceSize needed);
    memory_block& add_block(VkDeviceSize size);
    void trim_idle_blocks(VkDeviceSize kept);

    device& device_;
    VkMemoryPropertyFlags needed_;
    VkMemoryPropertyFlags preferred_;
    VkDeviceSize capacity_;
    VkDeviceSize idle_limit_;

    mutable std::mutex mutex_;
    std::list<memory_block> blocks_;  ///< The smallest first
    VkDeviceSize held_ = 0;
};

constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t step) { return (count + step - 1) / step; }
constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t step) { return divide_up(count, step) * step; }

}  // namespace filldown::vulkan

// One allocation of memory, under one buffer, lent out in pieces.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "modules/vulkan/buffer.hpp"
#include "modules/vulkan/owned.hpp"

namespace filldown::vulkan {

class memory_block {
public:
    memory_block(device& owner, VkDeviceSize size, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags preferred);

    const buffer_range& whole() const { return whole_; }
    bool idle() const { return lent_ == 0; }

    /// The offset of a piece cut from the smallest gap that holds it.
    std::optional<VkDeviceSize> take(VkDeviceSize size);
    void give_back(VkDeviceSize offset, VkDeviceSize size);

private:
    void add_gap(VkDeviceSize offset, VkDeviceSize size);
    void remove_gap(VkDeviceSize offset, VkDeviceSize size);

    owned<VkDeviceMemory, vkFreeMemory> memory_;
    owned<VkBuffer, vkDestroyBuffer> buffer_;
    buffer_range whole_;
    VkDeviceSize lent_ = 0;
    std::map<VkDeviceSize, VkDeviceSize> gap_size_at_;
    std::set<std::pair<VkDeviceSize, VkDeviceSize>> gaps_by_size_;
};

}  // namespace filldown::vulkan

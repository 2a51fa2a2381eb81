// Allocates a block, and keeps track of its gaps.
#include "modules/vulkan/memory_block.hpp"

namespace filldown::vulkan {
namespace {

/// Drivers list the faster of two types first.
std::uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties& memory, const VkMemoryRequirements& buffer,
                                 VkMemoryPropertyFlags needed, VkMemoryPropertyFlags preferred) {
    constexpr VkMemoryPropertyFlags not_enabled = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    for (const VkMemoryPropertyFlags wanted : {needed | preferred, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            const auto [flags, heap] = memory.memoryTypes[type];
            const bool suits = (buffer.memoryTypeBits >> type & 1) && (flags & (wanted | not_enabled)) == wanted;
            if (suits && buffer.size <= memory.memoryHeaps[heap].size) return type;
        }
    }
    throw engine_error(status_code::out_of_memory, "the device has no suitable heap of that size");
}

}  // namespace

memory_block::memory_block(device& owner, VkDeviceSize size, VkMemoryPropertyFlags needed,
                           VkMemoryPropertyFlags preferred) {
    const VkBufferCreateInfo buffer_info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                         .size = size,
                                         .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                                  VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    buffer_ = {owner, vkCreateBuffer, buffer_info, "create a buffer"};

    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(owner.handle(), buffer_.get(), &requirements);
    const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo memory_info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &addressable,
        .allocationSize = requirements.size,
        .memoryTypeIndex = choose_memory_type(owner.physical().memory, requirements, needed, preferred)};
    memory_ = {owner, vkAllocateMemory, memory_info, "allocate a buffer"};
    check(vkBindBufferMemory(owner.handle(), buffer_.get(), memory_.get(), 0), "bind a buffer");

    void* mapped = nullptr;
    if (needed & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
        check(vkMapMemory(owner.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "map a buffer");
    }
    const VkBufferDeviceAddressInfo address_info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                 .buffer = buffer_.get()};
    whole_ = {buffer_.get(), 0, size, vkGetBufferDeviceAddress(owner.handle(), &address_info),
              static_cast<std::byte*>(mapped)};
    add_gap(0, size);
}

std::optional<VkDeviceSize> memory_block::take(VkDeviceSize size) {
    const auto fitting = gaps_by_size_.lower_bound({size, 0});
    if (fitting == gaps_by_size_.end()) return std::nullopt;
    const auto [gap_size, offset] = *fitting;
    remove_gap(offset, gap_size);
    if (gap_size > size) add_gap(offset + size, gap_size - size);
    lent_ += size;
    return offset;
}

void memory_block::give_back(VkDeviceSize offset, VkDeviceSize size) {
    lent_ -= size;
    if (const auto after = gap_size_at_.find(offset + size); after != gap_size_at_.end()) {
        size += after->second;
        remove_gap(after->first, after->second);
    }
    if (const auto later = gap_size_at_.lower_bound(offset); later != gap_size_at_.begin()) {
        if (const auto [start, length] = *std::prev(later); start + length == offset) {
            remove_gap(start, length);
            offset = start;
            size += length;
        }
    }
    add_gap(offset, size);
}

void memory_block::add_gap(VkDeviceSize offset, VkDeviceSize size) {
    gap_size_at_.emplace(offset, size);
    gaps_by_size_.emplace(size, offset);
}

void memory_block::remove_gap(VkDeviceSize offset, VkDeviceSize size) {
    gap_size_at_.erase(offset);
    gaps_by_size_.erase({size, offset});
}

}  // namespace filldown::vulkan

// Chooses a kind of memory, and decides when to take blocks of it and when to return them.
#include "modules/vulkan/memory_pool.hpp"

#include <algorithm>
#include <string>

namespace filldown::vulkan {
namespace {

constexpr VkDeviceSize smallest_block = 1 << 20;
constexpr VkDeviceSize largest_shared_block = 32 << 20;
constexpr VkDeviceSize most_idle_device_memory = VkDeviceSize{4} << 30;
constexpr VkDeviceSize most_idle_staging_memory = 192 << 20;

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

/// Whether the device's own memory is the host's, and fast for it to read. Staging would then be a wasted copy.
bool shares_memory_with_host(const physical_device& device) {
    constexpr VkMemoryPropertyFlags shared = local | visible | cached;
    return device.description.kind != device_kind::discrete_gpu &&
           std::any_of(device.memory.memoryTypes, device.memory.memoryTypes + device.memory.memoryTypeCount,
                       [](const VkMemoryType& type) { return (type.propertyFlags & shared) == shared; });
}

engine_error no_room_for(VkDeviceSize size) {
    return {status_code::out_of_memory, "could not allocate " + std::to_string(size) + " bytes: out of device memory"};
}

}  // namespace

void buffer::loan::operator()(memory_block* block) const { pool->give_back(*block, range); }

memory_pool::memory_pool(device& owner, memory_place place, const settings& options) : device_(owner), preferred_(0) {
    if (place == memory_place::host) {
        needed_ = visible;
        preferred_ = cached;
        capacity_ = UINT64_MAX;
        idle_limit_ = most_idle_staging_memory;
        return;
    }
    needed_ = shares_memory_with_host(owner.physical()) && !options.force_staging ? local | visible | cached : local;
    capacity_ = owner.physical().description.memory_bytes;
    idle_limit_ = std::min(capacity_ / 8, most_idle_device_memory);
}

buffer memory_pool::allocate(VkDeviceSize size) {
    if (size == 0) return {};
    if (size > std::min(capacity_, device_.physical().largest_buffer / alignment * alignment) ||
        device_.faults().strikes(fault::out_of_memory)) {
        throw no_room_for(size);
    }
    const VkDeviceSize padded = round_up(size, alignment);

    const std::lock_guard lock(mutex_);
    for (memory_block& block : blocks_) {
        // A small buffer would keep a large block from ever being freed.
        if (block.whole().size > std::max(largest_shared_block, 4 * padded)) break;
        if (const auto offset = block.take(padded)) return {*this, block, block.whole().part(*offset, size)};
    }
    memory_block& block = grow(padded);
    return {*this, block, block.whole().part(*block.take(padded), size)};
}

VkDeviceSize memory_pool::bytes_held() const {
    const std::lock_guard lock(mutex_);
    return held_;
}

void memory_pool::give_back(memory_block& block, const buffer_range& range) {
    // Work that was abandoned may still be using the range.
    if (device_.given_up()) return;
    const std::lock_guard lock(mutex_);
    block.give_back(range.offset, round_up(range.size, alignment));
    if (block.idle()) trim_idle_blocks(idle_limit_);
}

memory_block& memory_pool::grow(VkDeviceSize needed) {
    try {
        return add_block(std::max(needed, std::clamp(held_, smallest_block, largest_shared_block)));
    } catch (const engine_error& error) {
        if (error.code() != status_code::out_of_memory) throw;
    }
    trim_idle_blocks(0);
    return add_block(needed);
}

memory_block& memory_pool::add_block(VkDeviceSize size) {
    const std::size_t most_blocks = device_.physical().limits().maxMemoryAllocationCount / 2;  // There are two pools.
    if (size > capacity_ - held_ || blocks_.size() == most_blocks) throw no_room_for(size);
    const auto larger = std::find_if(blocks_.begin(), blocks_.end(),
                                     [size](const memory_block& block) { return block.whole().size > size; });
    memory_block& added = *blocks_.emplace(larger, device_, size, needed_, preferred_);
    held_ += size;
    return added;
}

void memory_pool::trim_idle_blocks(VkDeviceSize kept) {
    blocks_.remove_if([&](const memory_block& block) {
        if (!block.idle()) return false;
        const bool stays = block.whole().size <= kept;
        (stays ? kept : held_) -= block.whole().size;
        return !stays;
    });
}

}  // namespace filldown::vulkan

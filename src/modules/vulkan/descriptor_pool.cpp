// Allocates and fills descriptor sets, adding larger pools as they run out.
#include "modules/vulkan/descriptor_pool.hpp"

#include <algorithm>
#include <iterator>

namespace filldown::vulkan {

VkDescriptorSet descriptor_pool::bind(const pipeline& kernel, std::span<const buffer_range> ranges) {
    require(ranges.size() == kernel.slots().size(),
            "a dispatch does not bind one buffer for each of its kernel's slots");
    const VkDescriptorSet set = allocate(kernel);
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        const VkDescriptorBufferInfo buffer{ranges[index].handle, ranges[index].offset, ranges[index].size};
        require(buffer.range > 0, "a descriptor cannot be empty");
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set,
                                         .dstBinding = kernel.slots()[index].binding,
                                         .descriptorCount = 1,
                                         .descriptorType = kernel.slots()[index].type,
                                         .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
    }
    return set;
}

void descriptor_pool::reset() {
    if (room_ == last_capacity_) return;
    pools_.erase(pools_.begin(), pools_.end() - 1);
    check(vkResetDescriptorPool(device_.handle(), pools_.back().get(), 0), "reset a descriptor pool");
    room_ = last_capacity_;
}

VkDescriptorSet descriptor_pool::allocate(const pipeline& kernel) {
    const std::size_t needed = kernel.slots().size();
    if (needed > room_) {
        const auto capacity = static_cast<std::uint32_t>(std::max<std::size_t>({needed, 2 * last_capacity_, 16}));
        const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, capacity},
                                              {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, capacity}};
        const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = capacity,
                                              .poolSizeCount = std::size(sizes),
                                              .pPoolSizes = sizes};
        pools_.emplace_back(device_, vkCreateDescriptorPool, info, "create a descriptor pool");
        room_ = last_capacity_ = capacity;
    }
    room_ -= needed;

    const VkDescriptorSetLayout layout = kernel.set_layout();
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pools_.back().get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(vkAllocateDescriptorSets(device_.handle(), &info, &set), "allocate a descriptor set");
    return set;
}

}  // namespace filldown::vulkan

// Descriptor sets that live for one submit.
#pragma once

#include <span>
#include <vector>

#include "modules/vulkan/buffer.hpp"
#include "modules/vulkan/pipeline.hpp"

namespace filldown::vulkan {

class descriptor_pool {
public:
    explicit descriptor_pool(device& owner) : device_(owner) {}

    /// A set that binds one range to each of the pipeline's slots, in their order.
    VkDescriptorSet bind(const pipeline& kernel, std::span<const buffer_range> ranges);
    /// Frees every set.
    void reset();

private:
    VkDescriptorSet allocate(const pipeline& kernel);

    device& device_;
    std::vector<owned<VkDescriptorPool, vkDestroyDescriptorPool>> pools_;
    std::size_t room_ = 0;  ///< The last pool holds at least this many more sets, and descriptors of each type.
    std::size_t last_capacity_ = 0;
};

}  // namespace filldown::vulkan

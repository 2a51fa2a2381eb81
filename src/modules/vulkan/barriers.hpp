// Works out the buffer memory barriers between the commands of one submit, from what each reads and writes.
#pragma once

#include <span>
#include <vector>

#include "modules/vulkan/buffer.hpp"

namespace filldown::vulkan {

struct buffer_access {
    buffer_range range;
    VkPipelineStageFlags stage;
    VkAccessFlags kinds;
};

class barrier_tracker {
public:
    /// Records the barriers that the next command needs.
    void prepare(VkCommandBuffer commands, std::span<const buffer_access> next);
    /// A fence alone does not make the device's writes visible to the host.
    void prepare_for_host(VkCommandBuffer commands);

private:
    std::vector<buffer_access> earlier_;
};

}  // namespace filldown::vulkan

// A command buffer with what one submit of it needs: a fence, two timestamps and descriptor sets.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "modules/vulkan/descriptor_pool.hpp"
#include "modules/vulkan/owned.hpp"

namespace filldown::vulkan {

class command_buffer {
public:
    explicit command_buffer(device& owner);

    VkCommandBuffer handle() const { return handle_; }
    descriptor_pool& descriptors() { return descriptors_; }

    /// Forgets what was recorded before.
    void begin();
    void submit();
    /// Returns the seconds that the device spent.
    double wait();

private:
    device& device_;
    owned<VkCommandPool, vkDestroyCommandPool> pool_;  ///< Its own, since a pool serves one thread at a time.
    VkCommandBuffer handle_ = VK_NULL_HANDLE;
    owned<VkFence, vkDestroyFence> done_;
    owned<VkQueryPool, vkDestroyQueryPool> timestamps_;
    descriptor_pool descriptors_;
};

/// Command buffers that are free for reuse.
class command_buffer_shelf {
public:
    explicit command_buffer_shelf(device& owner) : device_(owner) {}

    std::unique_ptr<command_buffer> take();
    void put_back(std::unique_ptr<command_buffer> commands);

private:
    device& device_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<command_buffer>> free_;
};

}  // namespace filldown::vulkan

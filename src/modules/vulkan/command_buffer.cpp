// Begins, submits and times a command buffer.
#include "modules/vulkan/command_buffer.hpp"

namespace filldown::vulkan {

command_buffer::command_buffer(device& owner) : device_(owner), descriptors_(owner) {
    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                            .queueFamilyIndex = *owner.physical().queue_family};
    pool_ = {owner, vkCreateCommandPool, pool_info, "create a command pool"};
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(owner.handle(), &info, &handle_), "allocate a command buffer");
    done_ = {owner, vkCreateFence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"};

    if (owner.physical().timestamp_bits == 0) return;
    const VkQueryPoolCreateInfo query_info{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    timestamps_ = {owner, vkCreateQueryPool, query_info, "create a query pool"};
}

void command_buffer::begin() {
    check(vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset a command pool");
    descriptors_.reset();
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(handle_, &info), "begin a command buffer");
    if (!timestamps_.get()) return;
    vkCmdResetQueryPool(handle_, timestamps_.get(), 0, 2);
    // The first stamp waits for earlier submits too, or their time would count twice.
    vkCmdWriteTimestamp(handle_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 0);
}

void command_buffer::submit() {
    if (timestamps_.get()) vkCmdWriteTimestamp(handle_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 1);
    check(vkEndCommandBuffer(handle_), "end a command buffer");
    const VkFence done = done_.get();
    check(vkResetFences(device_.handle(), 1, &done), "reset a fence");
    device_.submit(handle_, done);
}

double command_buffer::wait() {
    device_.wait(done_.get());
    if (!timestamps_.get()) return 0;
    std::uint64_t ticks[2] = {};
    check(vkGetQueryPoolResults(device_.handle(), timestamps_.get(), 0, 2, sizeof ticks, ticks, sizeof ticks[0],
                                VK_QUERY_RESULT_64_BIT),
          "read the device's clock");
    const std::uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - device_.physical().timestamp_bits));
    return static_cast<double>(elapsed) * device_.physical().limits().timestampPeriod * 1e-9;
}

std::unique_ptr<command_buffer> command_buffer_shelf::take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return std::make_unique<command_buffer>(device_);
    auto commands = std::move(free_.back());
    free_.pop_back();
    return commands;
}

void command_buffer_shelf::put_back(std::unique_ptr<command_buffer> commands) {
    // Work that was abandoned may still be running it.
    if (device_.given_up()) return;
    const std::lock_guard lock(mutex_);
    free_.push_back(std::move(commands));
}

}  // namespace filldown::vulkan

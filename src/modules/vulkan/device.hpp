// The logical device and its queue.
#pragma once

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "modules/vulkan/faults.hpp"
#include "modules/vulkan/instance.hpp"
#include "modules/vulkan/physical_device.hpp"
#include "modules/vulkan/settings.hpp"

namespace filldown::vulkan {

class device {
public:
    device(const engine_request& request, const settings& options);
    device(const device&) = delete;
    ~device();

    VkDevice handle() const { return handle_; }
    const physical_device& physical() const { return physical_; }
    fault_injector& faults() { return faults_; }

    void submit(VkCommandBuffer commands, VkFence done);
    /// Waits for a bounded time, and gives the device up if that is not enough.
    void wait(VkFence done);

    /// From now on the device takes no work, and `check_health` throws the first cause given.
    void give_up(const std::string& cause);
    bool given_up() const { return given_up_; }
    /// Also throws what the validation layer has reported.
    void check_health() const;

    /// A device that was given up may still be running, so what it could be using has to outlive it.
    void destroy_when_idle(std::function<void()> destroy);

private:
    VkResult wait_bounded(VkFence done) const;
    void check_or_give_up(VkResult result, const char* action);
    bool becomes_idle();

    fault_injector faults_;
    std::unique_ptr<instance> instance_;
    physical_device physical_;
    VkDevice handle_ = VK_NULL_HANDLE;

    std::mutex queue_mutex_;
    VkQueue queue_ = VK_NULL_HANDLE;

    mutable std::mutex failure_mutex_;
    std::atomic<bool> given_up_ = false;
    std::string cause_;
    std::vector<std::function<void()>> postponed_;
};

}  // namespace filldown::vulkan

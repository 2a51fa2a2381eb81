// The Vulkan instance, and the validation layer's messages.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace filldown::vulkan {

inline constexpr std::uint32_t api_version = VK_API_VERSION_1_2;

class instance {
public:
    explicit instance(bool validate);
    instance(const instance&) = delete;
    ~instance();

    std::vector<VkPhysicalDevice> physical_devices() const;
    /// Throws the validation layer's first message, if there has been one.
    void check_validation() const;

private:
    struct destroyer {
        void operator()(VkInstance handle) const { vkDestroyInstance(handle, nullptr); }
    };

    template <class Function>
    Function function(const char* name) const {
        return reinterpret_cast<Function>(vkGetInstanceProcAddr(handle_.get(), name));
    }

    void listen();
    static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                     VkDebugUtilsMessageTypeFlagsEXT,
                                                     const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

    std::unique_ptr<VkInstance_T, destroyer> handle_;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    mutable std::mutex mutex_;
    std::string first_message_;
};

}  // namespace filldown::vulkan

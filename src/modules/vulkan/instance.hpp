// The Vulkan instance, and the validation layer's messages.
#pragma once

#include <vulkan/vulkan_core.h>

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
    static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                     VkDebugUtilsMessageTypeFlagsEXT,
                                                     const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

    VkInstance handle_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    mutable std::mutex mutex_;
    std::string first_message_;
};

}  // namespace filldown::vulkan

// Starts Vulkan, under the validation layer if that is asked for.
#include "modules/vulkan/instance.hpp"

#include <cstdio>
#include <iterator>

#include "modules/vulkan/errors.hpp"

namespace filldown::vulkan {

instance::instance(bool validate) {
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "filldown", .apiVersion = api_version};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};

    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const char* const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT checks{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronization};
    if (validate) {
        info.pNext = &checks;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.enabledExtensionCount = std::size(extensions);
        info.ppEnabledExtensionNames = extensions;
    }
    VkInstance started = VK_NULL_HANDLE;
    check(vkCreateInstance(&info, nullptr, &started), "start Vulkan");
    handle_.reset(started);
    if (validate) listen();
}

void instance::listen() {
    const VkDebugUtilsMessengerCreateInfoEXT info{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = this};
    const auto create = function<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT");
    check(create(handle_.get(), &info, nullptr, &messenger_), "listen to the validation layer");
}

instance::~instance() {
    if (!messenger_) return;
    function<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(handle_.get(), messenger_,
                                                                                     nullptr);
}

std::vector<VkPhysicalDevice> instance::physical_devices() const {
    std::uint32_t count = 0;
    check(vkEnumeratePhysicalDevices(handle_.get(), &count, nullptr), "find a Vulkan device");
    std::vector<VkPhysicalDevice> devices(count);
    check(vkEnumeratePhysicalDevices(handle_.get(), &count, devices.data()), "find a Vulkan device");
    devices.resize(count);
    return devices;
}

void instance::check_validation() const {
    const std::lock_guard lock(mutex_);
    if (!first_message_.empty()) throw engine_error(status_code::failed, first_message_);
}

VkBool32 instance::on_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                              const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    // A status is too short for a whole message, and there is none to carry those about leaks.
    std::fprintf(stderr, "%s\n", data->pMessage);
    auto& listener = *static_cast<instance*>(self);
    const std::lock_guard lock(listener.mutex_);
    if (listener.first_message_.empty()) listener.first_message_ = data->pMessage;
    return VK_FALSE;
}

}  // namespace filldown::vulkan

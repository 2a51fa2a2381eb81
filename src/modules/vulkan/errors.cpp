// Says what a Vulkan result means.
#include "modules/vulkan/errors.hpp"

namespace filldown::vulkan {

void check(VkResult result, const char* action) {
    if (result == VK_SUCCESS || result == VK_INCOMPLETE) return;
    const auto error = [action](status_code code, const std::string& cause) {
        return engine_error(code, std::string("could not ") + action + ": " + cause);
    };
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: throw error(status_code::out_of_memory, "out of host memory");
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: throw error(status_code::out_of_memory, "out of device memory");
        case VK_ERROR_TOO_MANY_OBJECTS: throw error(status_code::out_of_memory, "too many allocations");
        case VK_ERROR_DEVICE_LOST: throw error(status_code::failed, "the device was lost");
        case VK_TIMEOUT: throw error(status_code::failed, "the device timed out");
        case VK_ERROR_INCOMPATIBLE_DRIVER: throw error(status_code::failed, "no Vulkan driver was found");
        case VK_ERROR_INITIALIZATION_FAILED: throw error(status_code::failed, "the driver failed to start");
        case VK_ERROR_LAYER_NOT_PRESENT: throw error(status_code::failed, "the validation layer is not installed");
        default: throw error(status_code::failed, "Vulkan error " + std::to_string(result));
    }
}

}  // namespace filldown::vulkan

// The module's one export. Nothing here is static but plain data, so no Vulkan call runs when the process ends.
#include "filldown/module.hpp"

#include "modules/vulkan/engine.hpp"

namespace filldown::vulkan {
namespace {

status create_engine(const engine_request& request, compute_engine*& created) noexcept {
    return status_of([&] { created = new engine(request); });
}

void destroy_engine(compute_engine* created) noexcept { delete static_cast<engine*>(created); }

status list_devices(device_description* descriptions, std::size_t capacity, std::size_t& count) noexcept {
    count = 0;
    return status_of([&] {
        const settings options = read_settings();
        const instance vulkan(options.validate);
        for (const physical_device& device : survey_devices(vulkan, options)) {
            if (count < capacity) descriptions[count++] = device.description;
        }
    });
}

constexpr module_description description{
    module_abi_version, sizeof(module_description), "vulkan", create_engine, destroy_engine, list_devices};

}  // namespace
}  // namespace filldown::vulkan

const filldown::module_description* register_module() { return &filldown::vulkan::description; }

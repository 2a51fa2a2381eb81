// Reads FILLDOWN_VULKAN_FAULT.
#include "modules/vulkan/faults.hpp"

#include "modules/vulkan/errors.hpp"
#include "modules/vulkan/settings.hpp"

namespace filldown::vulkan {
namespace {

fault fault_named(std::string_view name) {
    if (name.empty()) return fault::none;
    if (name == "device-lost") return fault::device_lost;
    if (name == "out-of-memory") return fault::out_of_memory;
    if (name == "timeout") return fault::timeout;
    require(name == "wrong-answer", "FILLDOWN_VULKAN_FAULT takes device-lost, out-of-memory, timeout or wrong-answer");
    return fault::wrong_answer;
}

}  // namespace

fault_injector::fault_injector(std::string_view request) {
    const std::size_t colon = request.find(':');
    kind_ = fault_named(request.substr(0, colon));
    if (colon != std::string_view::npos)
        first_strike_ = whole_number(request.substr(colon + 1), "FILLDOWN_VULKAN_FAULT");
}

}  // namespace filldown::vulkan

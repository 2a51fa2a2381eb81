// Makes a healthy device fail on request, so that tests can reach every path of recovery.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace filldown::vulkan {

enum class fault { none, device_lost, out_of_memory, timeout, wrong_answer };

class fault_injector {
public:
    /// `request` is empty, KIND or KIND:N. The fault strikes from its Nth chance on, or at once without N.
    explicit fault_injector(std::string_view request);

    /// Chances count from here, so that N does not depend on what starting the engine takes.
    void start_counting() { counting_ = true; }
    bool strikes(fault kind) { return kind == kind_ && (counting_ ? ++chances_ : 0) >= first_strike_; }

private:
    fault kind_ = fault::none;
    std::uint64_t first_strike_ = 0;
    bool counting_ = false;
    std::atomic<std::uint64_t> chances_ = 0;
};

}  // namespace filldown::vulkan

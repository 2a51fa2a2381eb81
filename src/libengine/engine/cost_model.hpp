// For `auto`: whether a piece of work is faster on the CPU or on a device.
#pragma once

#include <string_view>
#include <unordered_map>

#include "engine/dispatcher.hpp"

namespace filldown {

/// A device takes longer than this to answer at all, whatever a row costs.
inline constexpr std::size_t fewest_rows_for_device = 4096;

struct verdict {
    bool use_device;
    std::string_view account;
};

/// Starting a device, or compiling a kernel, pays only over many rows or many calls. Each is bought once the time that
/// it would have saved so far, this work included, reaches its price.
class cost_model {
public:
    /// False until the CPU has spent as long on work of this shape as compiling it would take.
    bool is_worth_weighing(const workload& rough, std::size_t threads);
    verdict weigh(const workload& work, std::size_t threads, bool device_is_running);

private:
    double saved_by_starting_ = 0;
    std::unordered_map<std::uint64_t, double> spent_on_cpu_, saved_by_compiling_;
};

}  // namespace filldown

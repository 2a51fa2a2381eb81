#include "engine/cost_model.hpp"

#include <algorithm>

namespace filldown {
namespace {

// Measured on an H100 with 16 cores; see docs/performance.md.
constexpr double start_seconds = 0.3;
constexpr double submit_seconds = 60e-6;
constexpr double bus_bytes_per_second = 40e9;
constexpr double staged_bytes_per_second_per_thread = 5e9;

constexpr std::size_t most_shapes_kept = 4096;

double seconds_on_cpu(const workload& work, std::size_t threads) {
    return static_cast<double>(work.rows) * work.cpu_nanoseconds_per_row * 1e-9 / static_cast<double>(threads);
}

}  // namespace

bool cost_model::is_worth_weighing(const workload& rough, std::size_t threads) {
    if (spent_on_cpu_.size() > most_shapes_kept) spent_on_cpu_.clear();
    return (spent_on_cpu_[rough.shape] += seconds_on_cpu(rough, threads)) >= rough.compile_seconds;
}

verdict cost_model::weigh(const workload& work, std::size_t threads, bool device_is_running) {
    double bytes_up = 0, bytes_resident = 0;
    for (const slice& input : work.inputs) {
        (input.storage->is_resident() ? bytes_resident : bytes_up) +=
            static_cast<double>(input.count * size_of(input.storage->type()));
    }
    const auto rows = static_cast<double>(work.rows), cores = static_cast<double>(threads);
    const double bus = std::min(bus_bytes_per_second, cores * staged_bytes_per_second_per_thread);
    const double on_cpu = seconds_on_cpu(work, threads) + bytes_resident / bus;
    const double on_bus = (bytes_up + static_cast<double>(work.bytes_to_host)) / bus;
    const double on_device = submit_seconds + rows * work.device_nanoseconds_per_row * 1e-9 + on_bus;
    if (on_device >= on_cpu)
        return {false, on_bus >= on_cpu ? "cpu, which is faster than the copy to a device"
                                        : "cpu, which is faster for so little work"};

    if (saved_by_compiling_.size() > most_shapes_kept) saved_by_compiling_.clear();
    const double saved = on_cpu - on_device, saved_later = saved * static_cast<double>(work.rows_to_come) / rows;
    const auto pays = [&](double& so_far, double price) {
        return (so_far += saved - saved_later) + saved_later >= price;
    };
    const bool pays_for_kernel = pays(saved_by_compiling_[work.shape], work.compile_seconds);
    const bool pays_for_start = pays(saved_by_starting_, start_seconds + work.compile_seconds);
    if (!device_is_running && !pays_for_start) return {false, "cpu, which is faster than starting a device"};
    if (!pays_for_kernel) return {false, "cpu, which is faster than compiling a kernel"};
    return {true, "vulkan, which is faster with its copies counted"};
}

}  // namespace filldown

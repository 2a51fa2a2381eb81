// Failures inside the module are exceptions, and become a `status` at its boundary.
#pragma once

#include <vulkan/vulkan_core.h>

#include <new>
#include <stdexcept>
#include <string>

#include "filldown/compute_engine.hpp"
#include "filldown/failure.hpp"

namespace filldown::vulkan {

class engine_error : public std::runtime_error {
public:
    engine_error(status_code code, const std::string& cause) : std::runtime_error(cause), code_(code) {}

    status_code code() const { return code_; }

private:
    status_code code_;
};

/// Throws unless `result` is a success. `action` completes "could not ...".
void check(VkResult result, const char* action);

/// Throws `invalid_argument` unless the condition holds.
inline void require(bool condition, const char* cause) {
    if (!condition) throw engine_error(status_code::invalid_argument, cause);
}

template <class Work>
status status_of(Work&& work) noexcept {
    try {
        work();
        return {};
    } catch (const engine_error& error) {
        return {error.code(), error.what()};
    } catch (const usage_failure& error) {
        return {status_code::invalid_argument, error.what()};
    } catch (const std::bad_alloc&) {
        return {status_code::out_of_memory, "out of host memory"};
    } catch (const std::exception& error) {
        return {status_code::failed, error.what()};
    }
}

}  // namespace filldown::vulkan

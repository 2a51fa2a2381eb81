// A lane function by its name, which is looked up on first use.
#pragma once

#include <atomic>

#include "functions/function.hpp"

namespace filldown {

class lane_name {
public:
    constexpr lane_name(const char* name = nullptr) : name_(name) {}

    explicit operator bool() const { return name_ != nullptr; }
    const function& operator*() const {
        if (found_.load(std::memory_order_acquire) == nullptr) found_ = &function_named(name_);
        return *found_;
    }

    /// For arguments that need no coercion.
    template <class... Cells>
    cell operator()(Cells... arguments) const {
        const cell given[] = {arguments...};
        return (**this).scalar(given);
    }

private:
    const char* name_;
    mutable std::atomic<const function*> found_ = nullptr;
};

}  // namespace filldown

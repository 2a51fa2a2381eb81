// Owns one object of a device.
#pragma once

#include <utility>

#include "modules/vulkan/device.hpp"
#include "modules/vulkan/errors.hpp"

namespace filldown::vulkan {

template <class Handle, auto destroy>
class owned {
public:
    owned() = default;
    owned(device& owner, Handle handle) : owner_(&owner), handle_(handle) {}

    /// Calls a function of the form vkCreateX(device, &info, allocator, &handle).
    template <class Create, class Info>
    owned(device& owner, Create create, const Info& info, const char* action) : owner_(&owner) {
        check(create(owner.handle(), &info, nullptr, &handle_), action);
    }

    owned(owned&& other) noexcept : owner_(other.owner_), handle_(std::exchange(other.handle_, Handle{})) {}
    owned& operator=(owned&& other) noexcept {
        std::swap(owner_, other.owner_);
        std::swap(handle_, other.handle_);
        return *this;
    }

    ~owned() {
        if (!handle_) return;
        owner_->destroy_when_idle([from = owner_->handle(), handle = handle_] { destroy(from, handle, nullptr); });
    }

    Handle get() const { return handle_; }

private:
    device* owner_ = nullptr;
    Handle handle_{};
};

}  // namespace filldown::vulkan

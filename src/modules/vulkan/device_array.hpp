// A caller's whole array on the device, for the length of one call.
#pragma once

#include "modules/vulkan/context.hpp"

namespace filldown::vulkan {

enum class old_contents { needed, ignored };

/// A resident array is used where it lies, and a host array through a copy. Declare it before the batch that uses it.
class device_array {
public:
    /// A resident array is also copied if its offset in bytes is no multiple of `alignment`, as a descriptor's must be.
    device_array(context& gpu, const array_ref& array, old_contents contents, VkDeviceSize alignment = 1);

    const buffer_range& range() const { return range_; }
    /// Brings what the device wrote back to the caller's array.
    void publish() const;

private:
    context* gpu_;
    array_ref array_;
    resident_array copy_;
    buffer_range range_;
};

}  // namespace filldown::vulkan

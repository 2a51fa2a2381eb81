// Stages a whole array in and out.
#include "modules/vulkan/device_array.hpp"

#include "modules/vulkan/transfer.hpp"

namespace filldown::vulkan {

device_array::device_array(context& gpu, const array_ref& array, old_contents contents, VkDeviceSize alignment)
    : gpu_(&gpu), array_(array) {
    if (array.resident) {
        range_ = resident_range(array);
        if (range_.offset % alignment == 0) return;
    }
    copy_.memory = gpu.device_memory.allocate(array.size_in_bytes());
    range_ = copy_.memory.range();
    if (contents == old_contents::needed) copy_array(gpu, array, {&copy_, nullptr, array.type, 0, array.count});
}

void device_array::publish() const {
    if (copy_.memory.range().size == 0) return;
    if (array_.resident) return copy_on_device(*gpu_, range_, resident_range(array_));
    download(*gpu_, range_, host_bytes(array_).data());
}

}  // namespace filldown::vulkan

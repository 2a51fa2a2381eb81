// Each barrier names the bytes in question, and the stage that really touched them.
#include "modules/vulkan/barriers.hpp"

#include <algorithm>

namespace filldown::vulkan {
namespace {

bool writes(const buffer_access& access) {
    return access.kinds & (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

/// Whether whatever has to wait for `earlier` would wait for `later` anyway.
bool supersedes(const buffer_access& later, const buffer_access& earlier) {
    if (earlier.range.shared_with(later.range).size != earlier.range.size) return false;
    return writes(later) || (!writes(earlier) && later.stage == earlier.stage);
}

class barrier_list {
public:
    void add(const buffer_access& earlier, const buffer_access& later) {
        const buffer_range shared = earlier.range.shared_with(later.range);
        if (shared.size == 0 || !(writes(earlier) || writes(later))) return;
        from_ |= earlier.stage;
        to_ |= later.stage;
        barriers_.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr, earlier.kinds, later.kinds,
                             VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, shared.handle, shared.offset,
                             shared.size});
    }

    void record(VkCommandBuffer commands) const {
        if (barriers_.empty()) return;
        vkCmdPipelineBarrier(commands, from_, to_, 0, 0, nullptr, barriers_.size(), barriers_.data(), 0, nullptr);
    }

private:
    VkPipelineStageFlags from_ = 0;
    VkPipelineStageFlags to_ = 0;
    std::vector<VkBufferMemoryBarrier> barriers_;
};

}  // namespace

void barrier_tracker::prepare(VkCommandBuffer commands, std::span<const buffer_access> next) {
    barrier_list barriers;
    for (const buffer_access& earlier : earlier_) {
        for (const buffer_access& later : next) barriers.add(earlier, later);
    }
    barriers.record(commands);

    std::erase_if(earlier_, [next](const buffer_access& earlier) {
        return std::any_of(next.begin(), next.end(),
                           [&](const buffer_access& later) { return supersedes(later, earlier); });
    });
    earlier_.insert(earlier_.end(), next.begin(), next.end());
}

void barrier_tracker::prepare_for_host(VkCommandBuffer commands) {
    barrier_list barriers;
    for (const buffer_access& earlier : earlier_) {
        if (earlier.range.mapped)
            barriers.add(earlier, {earlier.range, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
    }
    barriers.record(commands);
}

}  // namespace filldown::vulkan

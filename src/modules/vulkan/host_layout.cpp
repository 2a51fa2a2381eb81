// Packs host arrays, joining those that overlap.
#include "modules/vulkan/host_layout.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>

#include "modules/vulkan/memory_pool.hpp"

namespace filldown::vulkan {

host_layout::host_layout(std::vector<std::span<std::byte>> arrays) {
    constexpr std::less<const std::byte*> before;
    std::erase_if(arrays, [](auto array) { return array.empty(); });
    std::sort(arrays.begin(), arrays.end(), [&](auto a, auto b) { return before(a.data(), b.data()); });
    for (const std::span<std::byte> array : arrays) {
        if (piece* last = pieces_.empty() ? nullptr : &pieces_.back();
            last && before(array.data(), last->host + last->size)) {
            last->size = std::max(last->size, array.data() - last->host + array.size());
            has_overlaps_ = true;
            continue;
        }
        const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(array.data()) % sizeof(std::uint64_t);
        pieces_.push_back({array.data(), array.size(), round_up(size(), memory_pool::alignment) + misalignment});
    }
}

std::size_t host_layout::offset_of(const std::byte* host) const {
    const auto after = std::partition_point(pieces_.begin(), pieces_.end(),
                                            [host](const piece& one) { return !std::less<>()(host, one.host); });
    const piece& holder = *std::prev(after);
    return holder.offset + (host - holder.host);
}

host_layout host_layout::part(std::size_t first, std::size_t length) const {
    host_layout inside;
    for (const piece& one : pieces_) {
        const std::size_t start = std::max(one.offset, first);
        const std::size_t end = std::min(one.offset + one.size, first + length);
        if (start < end) inside.pieces_.push_back({one.host + (start - one.offset), end - start, start - first});
    }
    return inside;
}

}  // namespace filldown::vulkan

// A 128-bit hash, wide enough to stand for what was hashed.
#pragma once

#include <xxhash.h>

#include <array>
#include <cstdint>
#include <span>

namespace filldown::vulkan {

using digest = std::array<std::uint64_t, 2>;

/// Continues from `earlier`, so that one digest can cover several things. The elements must have no padding.
template <class Element, std::size_t extent>
digest digest_of(std::span<Element, extent> elements, const digest& earlier = {}) {
    const XXH128_hash_t own = XXH3_128bits(elements.data(), elements.size_bytes());
    const std::uint64_t both[] = {earlier[0], earlier[1], own.low64, own.high64};
    const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return {joined.low64, joined.high64};
}

}  // namespace filldown::vulkan

// Notices ranges that expand.
#include "functions/ranges/accumulated.hpp"

#include <xxhash.h>

namespace filldown::accumulating {

bool is_common_top(range_cache& cache, std::span<const area> tops, std::uint64_t variant) {
    constexpr std::size_t ranges_worth_states = 8;
    // The cache's counts are crowded out every thousand rows or so, and to scan again that often would be quadratic.
    thread_local std::array<std::uint64_t, 64> noticed{};
    const std::uint64_t hash = XXH3_64bits_withSeed(tops.data(), tops.size_bytes(), variant);
    std::uint64_t& slot = noticed[hash % noticed.size()];
    if (slot != hash && cache.count_use(tops, variant) >= ranges_worth_states) slot = hash;
    return slot == hash;
}

}  // namespace filldown::accumulating

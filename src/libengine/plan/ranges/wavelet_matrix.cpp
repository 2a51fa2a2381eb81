// Follows a window from the ranks' highest bit down to their lowest.
#include "plan/ranges/wavelet_matrix.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/parallel.hpp"

namespace filldown::plans {

std::uint32_t wavelet_matrix::level::zeros_before(std::uint32_t position) const {
    const block& held = blocks[position / 64];
    const auto ones_here =
        static_cast<std::uint64_t>(std::popcount(held.bits & ((std::uint64_t{1} << position % 64) - 1)));
    return static_cast<std::uint32_t>(position - held.ones_before - ones_here);
}

std::pair<wavelet_matrix::query, wavelet_matrix::query> wavelet_matrix::level::split(query window) const {
    const std::uint32_t first = zeros_before(window.first), end = zeros_before(window.end);
    return {{first, end, window.bound}, {zeros + window.first - first, zeros + window.end - end, window.bound}};
}

template <class Element>
void wavelet_matrix::level::partition(const std::vector<Element>& from, std::vector<Element>& to) const {
    parallel_for(from.size(), 1 << 15, [&](std::size_t position, std::size_t last) {
        std::size_t next_zero = zeros_before(static_cast<std::uint32_t>(position));
        for (; position < last; ++position) {
            const std::size_t is_one = bit(position) ? 1 : 0;
            to[next_zero + is_one * (zeros + position - 2 * next_zero)] = from[position];
            next_zero += 1 - is_one;
        }
    });
}

wavelet_matrix::wavelet_matrix(std::span<const std::uint32_t> ranks) {
    std::vector<std::uint32_t> current(ranks.begin(), ranks.end()), next(ranks.size());
    for (auto worth = static_cast<std::uint32_t>(std::bit_floor(ranks.size())); worth > 0; worth /= 2) {
        level& added = levels_.emplace_back(level{std::vector<level::block>(ranks.size() / 64 + 1), 0, worth});
        std::uint64_t ones = 0;
        for (std::size_t first = 0; level::block & block : added.blocks) {
            std::uint64_t bits = 0;
            for (std::size_t i = 0; i < std::min<std::size_t>(64, ranks.size() - first); ++i)
                bits |= std::uint64_t{(current[first + i] & worth) != 0} << i;
            block = {bits, ones};
            ones += static_cast<std::uint64_t>(std::popcount(bits));
            first += 64;
        }
        added.zeros = static_cast<std::uint32_t>(ranks.size() - ones);
        added.partition(current, next);
        current.swap(next);
    }
}

std::uint32_t wavelet_matrix::nth_least(query asked) const {
    std::uint32_t rank = 0;
    for (const level& each : levels_) {
        auto [lower, higher] = each.split(asked);
        const bool is_higher = asked.bound >= lower.end - lower.first;
        higher.bound -= lower.end - lower.first;
        rank += is_higher ? each.worth : 0;
        asked = is_higher ? higher : lower;
    }
    return rank;
}

std::uint32_t wavelet_matrix::count_below(query asked) const {
    std::uint32_t count = 0;
    for (const level& each : levels_) {
        const auto [lower, higher] = each.split(asked);
        const bool is_higher = (asked.bound & each.worth) != 0;
        count += is_higher ? lower.end - lower.first : 0;
        asked = is_higher ? higher : lower;
    }
    return count;
}

std::vector<double> wavelet_matrix::weigh_below(std::span<const cell> weights, std::vector<query> queries) const {
    std::vector<double> current(weights.size()), next(weights.size()), before(weights.size() + 1),
        totals(queries.size());
    std::ranges::transform(weights, current.begin(), &cell::number);
    for (const level& each : levels_) {
        each.partition(current, next);
        current.swap(next);
        std::partial_sum(current.begin(), current.begin() + each.zeros, before.begin() + 1);
        parallel_for(queries.size(), 1 << 12, [&](std::size_t index, std::size_t last) {
            for (; index < last; ++index) {
                const auto [lower, higher] = each.split(queries[index]);
                const bool is_higher = (lower.bound & each.worth) != 0;
                totals[index] += before[is_higher ? lower.end : 0] - before[is_higher ? lower.first : 0];
                queries[index] = is_higher ? higher : lower;
            }
        });
    }
    return totals;
}

}  // namespace filldown::plans

// Many binary searches at once, without branches, so that their waits for memory overlap.
#include "cpu/array_blocks.hpp"
#include "cpu/range_kernels.hpp"
#include "engine/range_checks.hpp"
#include "support/memory.hpp"

namespace filldown::cpu {
namespace {

constexpr std::size_t batch_length = 256;
constexpr int bits_per_level = 4;

/// Above the keys stand every 16th of them, then every 256th, and so on: four steps of a search share two cache lines.
class sampled_keys {
public:
    explicit sampled_keys(std::span<const std::uint64_t> keys) : levels_{keys} {
        while (const std::size_t count = levels_.back().size() >> bits_per_level) {
            const std::span<const std::uint64_t> below = levels_.back();
            std::uint64_t* samples = memory_.emplace_back(allocate_pooled<std::uint64_t>(count)).get();
            parallel_for(count, block_length, [&](std::size_t first, std::size_t last) {
                for (; first < last; ++first) samples[first] = below[((first + 1) << bits_per_level) - 1];
            });
            levels_.emplace_back(samples, count);
        }
    }

    /// Finds each count from its highest bit down.
    void search(std::span<const std::uint64_t> probes, std::uint32_t* positions) const {
        const key_order<std::uint64_t> order(true);
        std::uint64_t sought[batch_length], counts[batch_length] = {};
        std::ranges::transform(probes, sought, order);
        for (int bit = static_cast<int>(std::bit_width(levels_[0].size())) - 1; bit >= 0; --bit) {
            const std::span<const std::uint64_t> level = levels_[bit / bits_per_level];
            const std::uint64_t stride = 1U << bit % bits_per_level;
            const int shift = bit % bits_per_level == bits_per_level - 1 ? bits_per_level : 0;
            for (std::size_t i = 0; i < probes.size(); ++i) {
                const std::uint64_t count = counts[i] << shift;
                const std::uint64_t tried = std::min<std::uint64_t>(count + stride, level.size());
                counts[i] = count + ((tried - count) & -std::uint64_t{order(level[tried - 1]) < sought[i]});
            }
        }
        std::copy_n(counts, probes.size(), positions);
    }

private:
    std::vector<std::span<const std::uint64_t>> levels_;
    std::vector<pooled<std::uint64_t>> memory_;
};

}  // namespace

void search(const array_ref& keys, const array_ref& probes, const array_ref& positions) {
    check_probes("search", keys, probes, positions);
    const sampled_keys sorted(elements_of<const std::uint64_t>(keys));
    const auto sought = elements_of<const std::uint64_t>(probes);
    parallel_for(sought.size(), 16 * batch_length, [&](std::size_t first, std::size_t last) {
        for (; first < last; first += batch_length) {
            sorted.search(sought.subspan(first, std::min(batch_length, last - first)),
                          &elements_of<std::uint32_t>(positions)[first]);
        }
    });
}

}  // namespace filldown::cpu

// Answers questions about the order of the values in any window of a list, with one step for each of their bits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "value/cell.hpp"

namespace filldown::plans {

class wavelet_matrix {
public:
    struct query {
        std::uint32_t first, end;
        std::uint32_t bound;
    };

    /// No rank, and no query's bound, is above the number of ranks.
    explicit wavelet_matrix(std::span<const std::uint32_t> ranks);

    /// The rank that has `bound` others of the window before it. The window has more than that.
    std::uint32_t nth_least(query asked) const;
    /// How many of the window's ranks are below the bound.
    std::uint32_t count_below(query asked) const;
    /// For each query, the total weight of those. The weights are whole numbers, whose sums are exact.
    std::vector<double> weigh_below(std::span<const cell> weights, std::vector<query> queries) const;

private:
    /// One bit of each rank. At the next level the ranks with a 0 here come first, and each kind keeps its order.
    struct level {
        struct block {
            std::uint64_t bits = 0, ones_before = 0;
        };

        bool bit(std::size_t position) const { return (blocks[position / 64].bits >> position % 64 & 1) != 0; }
        std::uint32_t zeros_before(std::uint32_t position) const;
        /// Where the window's ranks with a 0 are at the next level, and then those with a 1.
        std::pair<query, query> split(query window) const;
        template <class Element>
        void partition(const std::vector<Element>& from, std::vector<Element>& to) const;

        std::vector<block> blocks;
        std::uint32_t zeros = 0, worth = 0;
    };

    std::vector<level> levels_;
};

}  // namespace filldown::plans

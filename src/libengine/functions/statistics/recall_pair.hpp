// Keeps what is derived from two ranges, for a formula such as FORECAST that is filled down over the same two.
#pragma once

#include <typeinfo>

#include "functions/ranges/derived.hpp"

namespace filldown {

/// What `build` makes of the two and of nothing else but what `options` stands for.
template <class Result, class Build>
std::shared_ptr<const Result> recall_pair(context& here, const grid& first, const grid& second, std::uint64_t options,
                                          const Build& build) {
    if (first.cells() != nullptr && second.cells() != nullptr && first.size() >= least_cached_cells && !here.blocked) {
        const area sources[] = {*first.cells(), *second.cells()};
        const std::uint64_t variant = std::bit_cast<std::uintptr_t>(&typeid(Result)) ^ options << 40;
        range_cache& cache = here.workbook.cache();
        if (cache.count_use(sources, variant) > 1) return cache.get<Result>(sources, variant, build);
    }
    return std::make_shared<const Result>(build());
}

}  // namespace filldown

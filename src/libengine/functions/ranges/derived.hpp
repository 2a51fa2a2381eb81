// When a lone cell derives something from a range and keeps it, instead of scanning the range again.
#pragma once

#include "functions/context.hpp"
#include "workbook/book.hpp"
#include "workbook/range_cache.hpp"

namespace filldown {

/// The variants of the range cache. An aggregate's result has the aggregate's address as its own.
enum class derived : std::uint64_t {
    sorted_numbers,
    lookup_keys,
    criterion_keys,
    collated_texts,
    positions_by_type,
    text_fragments,
    planned,  ///< And all after it, up to the first address.
};

/// Scanning fewer cells than this is as quick as asking the cache.
inline constexpr std::size_t least_cached_cells = 64;

/// What `build` makes, kept in the cache, if the arguments are one range that has been asked about before; else null.
template <class Result, class Build>
std::shared_ptr<const Result> recall(context& here, std::span<const operand> arguments, derived variant,
                                     const Build& build) {
    const area* cells = arguments.size() == 1 ? arguments[0].as_area() : nullptr;
    if (cells == nullptr || here.read(*cells).size() < least_cached_cells || here.blocked) return nullptr;
    range_cache& cache = here.workbook.cache();
    if (cache.count_use({cells, 1}, static_cast<std::uint64_t>(variant)) < 2) return nullptr;
    return cache.get<Result>({cells, 1}, static_cast<std::uint64_t>(variant), build);
}

}  // namespace filldown

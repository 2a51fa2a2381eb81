// Searches each class of areas by their corners.
#include "workbook/graph/area_index.hpp"

#include <bit>
#include <limits>

namespace filldown {
namespace {

// An area is at most 8^h rows high and 32^w columns wide, and its class is 12w + h.
constexpr std::uint32_t height_bits = 3, width_bits = 5, height_classes = 12, classes_per_sheet = 64;
constexpr std::int32_t lowest = std::numeric_limits<std::int32_t>::min();

std::uint32_t class_of(std::size_t extent, std::uint32_t bits) {
    return (static_cast<std::uint32_t>(std::bit_width(extent - 1)) + bits - 1) / bits;
}

/// The first row or column from which an area of this class can extend to `index`.
std::int32_t farthest_start(std::int32_t index, std::uint32_t extent_class, std::uint32_t bits) {
    return static_cast<std::int32_t>(std::max<std::int64_t>(0, index + 1 - (std::int64_t{1} << extent_class * bits)));
}

template <class Words, class Each>
void for_columns_of(Words& words, const area& cells, const Each& each) {
    for (std::size_t offset = 0; offset < std::min(cells.columns(), words.size()); ++offset) {
        each(words[(cells.first_column + offset) % words.size()]);
    }
}

}  // namespace

area_index::area_index(const std::vector<item>& items) {
    std::vector<entry> sorted;
    sorted.reserve(items.size());
    for (const item& each : items) sorted.push_back(enter(each));
    std::sort(sorted.begin(), sorted.end());
    entries_.insert(sorted.begin(), sorted.end());
}

area_index::entry area_index::entry_of(const item& given) {
    const area& cells = given.cells;
    const std::uint32_t size_class = cells.sheet * classes_per_sheet +
                                     class_of(cells.columns(), width_bits) * height_classes +
                                     class_of(cells.rows(), height_bits);
    return {size_class, cells.first_column, cells.first_row, -cells.last_row, cells.last_column, given.owner};
}

area_index::entry area_index::enter(const item& added) {
    const entry made = entry_of(added);
    if (classes_.size() <= static_cast<std::size_t>(added.cells.sheet)) classes_.resize(added.cells.sheet + 1);
    for_columns_of(classes_[added.cells.sheet], added.cells,
                   [&](std::uint64_t& word) { word |= std::uint64_t{1} << made.size_class % classes_per_sheet; });
    return made;
}

void area_index::insert(const item& added) { entries_.insert(enter(added)); }

void area_index::erase(const item& removed) { entries_.erase(entry_of(removed)); }

void area_index::visit(const area& cells, function_ref<void(const item&)> each) const {
    if (classes_.size() <= static_cast<std::size_t>(cells.sheet)) return;
    std::uint64_t classes = 0;
    for_columns_of(classes_[cells.sheet], cells, [&](std::uint64_t word) { classes |= word; });
    for (; classes != 0; classes &= classes - 1) {
        visit_class(cells.sheet * classes_per_sheet + std::countr_zero(classes), cells, each);
    }
}

void area_index::visit_class(std::uint32_t size_class, const area& cells, function_ref<void(const item&)> each) const {
    const std::uint32_t size = size_class % classes_per_sheet;
    const std::int32_t top = farthest_start(cells.first_row, size % height_classes, height_bits);
    const auto seek = [&](std::int32_t column, std::int32_t row) {
        return entries_.lower_bound({size_class, column, row, lowest, 0, 0});
    };
    auto at = seek(farthest_start(cells.first_column, size / height_classes, width_bits), top);
    while (at != entries_.end() && at->size_class == size_class && at->first_column <= cells.last_column) {
        const area found{cells.sheet, at->first_row, at->first_column, -at->negated_last_row, at->last_column};
        if (found.first_row < top || found.first_row > cells.last_row) {
            at = seek(found.first_column + (found.first_row < top ? 0 : 1), top);
            continue;
        }
        if (found.intersects(cells)) each({found, at->owner});
        ++at;
        // The others from this corner end higher still, and there may be thousands.
        if (found.last_row < cells.first_row && at != entries_.end() && at->size_class == size_class &&
            at->first_column == found.first_column && at->first_row == found.first_row) {
            at = seek(found.first_column, found.first_row + 1);
        }
    }
}

}  // namespace filldown

// Sorts tasks into their columns.
#include "workbook/recalculation/task.hpp"

#include <limits>

namespace filldown {

task_index::task_index(std::span<const task> tasks) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> tops;
    tops.reserve(tasks.size());
    for (std::uint32_t index = 0; index < tasks.size(); ++index) {
        const area& cells = tasks[index].cells;
        for (std::int32_t column = cells.first_column; column <= cells.last_column; ++column) {
            tops.emplace_back(column_key({cells.sheet, cells.first_row, column}), index);
        }
    }
    if (!std::ranges::is_sorted(tops)) std::ranges::stable_sort(tops);

    entries_.reserve(tops.size());
    for (const auto& [top, index] : tops) {
        const auto key = static_cast<std::uint32_t>(top >> 32);
        if (columns_.empty() || columns_.back().key != key) {
            columns_.push_back({key, static_cast<std::uint32_t>(entries_.size())});
        }
        entries_.push_back({tasks[index].cells.first_row, tasks[index].cells.last_row, index});
    }
    columns_.push_back({std::numeric_limits<std::uint32_t>::max(), static_cast<std::uint32_t>(entries_.size())});
}

}  // namespace filldown

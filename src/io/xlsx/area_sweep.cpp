// The columns are worked out again only in rows where an area begins or ends.
#include "io/xlsx/area_sweep.hpp"

#include <algorithm>

namespace filldown::xlsx {

bool area_sweep::covers(std::int32_t row, std::int32_t column) {
    const auto spans = columns_in(row);
    const auto found = std::ranges::lower_bound(spans, column, {}, &column_span::last);
    return found != spans.end() && found->first <= column;
}

void area_sweep::move_to(std::int32_t row) {
    std::erase_if(active_, [&](const area& cells) { return cells.last_row < row; });
    for (; !waiting_.empty() && waiting_.front().first_row <= row; waiting_ = waiting_.subspan(1)) {
        if (waiting_.front().last_row >= row) active_.push_back(waiting_.front());
    }
    std::ranges::sort(active_, {}, &area::first_column);

    next_change_ = waiting_.empty() ? no_row : waiting_.front().first_row;
    columns_.clear();
    for (const area& cells : active_) {
        next_change_ = std::min(next_change_, cells.last_row + 1);
        if (!columns_.empty() && cells.first_column <= columns_.back().last + 1)
            columns_.back().last = std::max(columns_.back().last, cells.last_column);
        else
            columns_.push_back({cells.first_column, cells.last_column});
    }
}

std::vector<area> sorted_by_row(std::vector<area> areas) {
    std::ranges::sort(areas, {}, &area::first_row);
    return areas;
}

}  // namespace filldown::xlsx

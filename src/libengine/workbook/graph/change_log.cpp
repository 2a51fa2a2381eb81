// Notes changes, and follows them on demand.
#include "workbook/graph/change_log.hpp"

#include <utility>

#include "workbook/range_cache.hpp"

namespace filldown {

void change_log::values_changed(const area& cells) {
    graph_.workbook.cache().invalidate(cells);
    if (!all_are_stale_) changed_.assign(cells);
}

void change_log::make_stale(const area& cells) {
    if (all_are_stale_) return;
    stale_.assign(cells);
    changed_.assign(cells);
    for (const spill& each : graph_.spills.meeting(cells)) {
        if (cells.contains(each.cells.corner())) changed_.assign(each.filled());
    }
}

void change_log::make_all_stale() {
    all_are_stale_ = true;
    stale_.clear();
    changed_.clear();
}

void change_log::edited(const area& cells) {
    values_changed(cells);
    edits_.assign(cells);
    edits_not_followed_.assign(cells);
}

void change_log::clear() {
    make_all_stale();
    for (cell_map* cells : {&edits_, &edits_not_followed_, &reached_}) cells->clear();
}

cell_map change_log::take_stale() {
    if (std::exchange(all_are_stale_, false)) {
        for (std::int32_t sheet = 0; sheet < std::ssize(graph_.workbook.sheets); ++sheet) {
            const std::vector<column_store>& columns = graph_.workbook.sheets[sheet].columns;
            for (std::int32_t column = 0; column < std::ssize(columns); ++column) {
                if (columns[column].end_row() > 0) stale_.assign({sheet, 0, column, most_rows, column});
            }
        }
    }
    graph_.mark_dependents(changed_, stale_);
    changed_.clear();
    return std::exchange(stale_, {});
}

bool change_log::edit_reaches(address at) {
    if (edits_.find(at)) return true;
    graph_.mark_dependents(edits_not_followed_, reached_);
    edits_not_followed_.clear();
    return reached_.find(at).has_value();
}

}  // namespace filldown

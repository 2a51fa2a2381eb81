// Reads the columns of a range, and lays them out as one list.
#include "compile/ranges/range_argument.hpp"

#include "compile/arrays/elements.hpp"
#include "functions/handles.hpp"
#include "functions/reference_arrays.hpp"

namespace filldown::plans {
namespace {

/// A column cut where its segments end, so that one under a header is not put together on the host. Past a few
/// segments, the rest stays in one stretch.
std::vector<area> stretches_of(const book& source, area cells) {
    constexpr std::size_t most_cuts = 3;
    const column_store* store = source.sheets[cells.sheet].find_column(cells.first_column);
    std::vector<area> stretches;
    while (store != nullptr && stretches.size() < most_cuts) {
        const column_store::segment* next = store->segment_from(cells.first_row);
        if (next == nullptr) break;
        const std::int32_t cut = next->first_row > cells.first_row ? next->first_row : next->end_row();
        if (cut > cells.last_row) break;
        stretches.push_back(cells);
        stretches.back().last_row = cut - 1;
        cells.first_row = cut;
    }
    stretches.push_back(cells);
    return stretches;
}

}  // namespace

slice values_of(executor& work, const argument& given) {
    const bool is_beside = given.range && given.one && given.range->slides();
    return is_beside ? work.column(given.range->first.part(0, 0, work.rows(), 1))
                     : work.materialize(work.value_of(given));
}

range_argument::range_argument(executor& work, const moving_area& place) : work_(&work), place_(place) {}

std::optional<range_argument> range_argument::of(executor& work, const argument& given) {
    std::optional<range_argument> found;
    if (given.cells) {
        found.emplace(work, moving_area{area().part(0, 0, given.cells->rows, given.cells->columns), true, true});
        found->computed_ = &*given.cells;
    } else if (const std::optional<moving_area> place = work.range_of(given)) {
        found.emplace(work, *place);
    } else if (given.element && !given.is_fixed() && !work.steps()[*given.element].by_row) {
        // What lane functions make of moving ranges is computed once, for all the cells that the rows reach.
        const element_space space(work, arrays_in(work.steps(), *given.element));
        matrix array(space.shape.rows_reached(), space.shape.width());
        const slice cells = element_evaluator(work, space).column(*given.element).stored();
        std::ranges::copy(cells.cells(), array.cells.begin());
        found = space.shape.over(std::move(array));
    } else if (const std::optional<operand> fixed = may_be_many(*given.source) ? work.fixed_value(given) : std::nullopt;
               fixed && fixed->as_matrix() != nullptr && !makes_references(*given.source)) {
        const matrix& array = *fixed->as_matrix();
        found.emplace(work, moving_area{area().part(0, 0, array.rows, array.columns), false, false});
        found->array_ = *fixed;
    }
    return found;
}

bool range_argument::moves_like(const range_argument& other) const {
    return height() == other.height() && width() == other.width() && place_.top_moves == other.place_.top_moves &&
           place_.bottom_moves == other.place_.bottom_moves;
}

bool range_argument::is_same_as(const range_argument& other) const {
    return moves_like(other) && place_.first == other.place_.first && array_.as_matrix() == other.array_.as_matrix() &&
           computed_ == other.computed_;
}

range_argument range_argument::part(std::size_t row, std::size_t column, std::size_t height, std::size_t width) const {
    range_argument inner = *this;
    inner.place_.first = place_.first.part(row, column, height, width);
    return inner;
}

std::size_t range_argument::rows_reached() const { return height() + (place_.bottom_moves ? work_->rows() - 1 : 0); }

std::size_t range_argument::used_rows() const {
    if (computed_ != nullptr) throw not_available();
    if (is_array()) return std::min(rows_reached(), array_.as_matrix()->rows - place_.first.first_row);
    // Cells that are still to be computed have been reserved, so they count.
    return std::max<std::size_t>(grid(work_->here().workbook, reached()).used_rows(), 1);
}

grid range_argument::reached_cells() const {
    if (is_array()) return *array_.as_matrix();
    const grid all(work_->here().workbook, reached());
    for (std::size_t index = 0, rows = used_rows(); index < all.used_columns(); ++index)
        work_->column(place_.first.part(0, index, rows, 1));
    return all;
}

range_argument range_argument::over(operand array) const {
    range_argument moved = *this;
    moved.place_.first = area().part(0, 0, height(), width());
    moved.array_ = std::move(array);
    return moved;
}

void range_argument::add_column(const area& cells, std::vector<slice>& pieces) const {
    if (is_array()) {
        const auto top = static_cast<std::size_t>(cells.first_row), left = static_cast<std::size_t>(cells.first_column);
        return pieces.push_back(
            slice::copy_of(grid(*array_.as_matrix()).part(top, left, cells.rows(), 1).to_matrix().cells));
    }
    for (const area& stretch : stretches_of(work_->here().workbook, cells)) pieces.push_back(work_->column(stretch));
}

slice range_argument::cells_by_column(std::size_t rows) const {
    if (computed_ != nullptr || (rows * width() > largest_array && width() > 1)) throw not_available();
    std::vector<slice> pieces;
    for (std::size_t index = 0; index < width(); ++index) add_column(place_.first.part(0, index, rows, 1), pieces);
    return concatenated(*work_, pieces);
}

slice range_argument::cells(std::size_t rows) const {
    slice by_column = cells_by_column(rows);
    if (rows == 1 || width() == 1) return by_column;
    const auto each_cell = work_->over(by_column.count);
    return gather(by_column, call(ops::place_by_column, row_index(*each_cell), rows, width()), 0).stored();
}

std::vector<lazy> range_argument::unrolled() const {
    std::vector<lazy> terms;
    if (is_fixed()) {
        const matrix values = reached_cells().to_matrix();
        for (const cell each : values.cells) terms.push_back(constant(*work_, each));
        return terms;
    }
    const auto term_at = [&](address first) {
        if (computed_ == nullptr) return work_->moving_cell(first);
        return work_->evaluate(computed_->cells[first.row * computed_->columns + first.column]);
    };
    while (terms.size() < place_.first.size()) terms.push_back({work_, term_at(place_.first[terms.size()])});
    return terms;
}

window range_argument::rows() const {
    return {{0, place_.top_moves ? width() : 0}, {height() * width(), place_.bottom_moves ? width() : 0}};
}

std::shared_ptr<const sorted_cells> range_argument::sorted() const {
    const auto build = [&] {
        // One more row brings in the first blank below the others.
        slice keys = cells(is_array() ? used_rows() : std::min(used_rows() + 1, height()));
        if (keys.types().has(value_type::text)) keys = transformed(*work_, keys, &lookup_key);
        sorted_cells index{sort(*work_, keys)};
        const cell bounds[] = {cell(), error_code::null};
        const slice edges = search(*work_, index.keys, slice::copy_of(bounds));
        index.number_count = edges.elements<std::uint32_t>()[0];
        if (edges.elements<std::uint32_t>()[1] < keys.count)
            index.first_error = fold_windows(*work_->over(1), fold_kind::minimum, keys, {{0}, {keys.count}}).cells()[0];
        return index;
    };
    if (is_array()) return std::make_shared<const sorted_cells>(build());
    return sorted_cells::kept(work_->here().workbook, reached(), key_rule::lookup, may_use_device(), build);
}

std::uint64_t range_argument::cache_variant(plan_product variant) const {
    // What lies on a device that has failed cannot be read any more.
    return static_cast<std::uint64_t>(derived::planned) + 2 * static_cast<std::uint64_t>(variant) +
           (may_use_device() ? 1 : 0);
}

}  // namespace filldown::plans

// An argument that is a range or an array, as one list of cells and a window that moves over it.
#pragma once

#include "compile/executor.hpp"
#include "compile/ranges/operations.hpp"
#include "compile/strategies.hpp"
#include "engine/dispatcher.hpp"

namespace filldown::plans {

/// What plans keep in the range cache.
enum class plan_product : std::uint8_t { index, reversed_index, groups, number_order };

/// Each row's value of an argument, uncopied if it is a cell beside the run.
slice values_of(executor& work, const argument& given);

class range_argument {
public:
    range_argument(executor& work, const moving_area& place);
    /// Nothing if it is anything else, or if its cells are not ready.
    static std::optional<range_argument> of(executor& work, const argument& given);

    /// In the run's first row.
    std::size_t height() const { return place_.first.rows(); }
    std::size_t width() const { return place_.first.columns(); }
    const moving_area& place() const { return place_; }
    bool is_array() const { return array_.as_matrix() != nullptr; }
    bool is_fixed() const { return place_.is_fixed(); }
    /// Whether it is best `unrolled`. An array that each row computes always is, and cannot be read in any other way.
    bool is_short() const { return computed_ != nullptr || (!is_array() && is_short_window(place_)); }
    bool moves_like(const range_argument& other) const;
    bool is_same_as(const range_argument& other) const;

    range_argument row(std::size_t index) const { return part(index, 0, 1, width()); }
    range_argument column(std::size_t index) const { return part(0, index, height(), 1); }

    /// The rows that the run reads in all, and those of them below which there are only blanks; at least one.
    std::size_t rows_reached() const;
    std::size_t used_rows() const;

    /// The cells of the first `rows` of those rows, row by row.
    slice cells(std::size_t rows) const;
    slice cells() const { return cells(used_rows()); }

    /// All that the run reads.
    area reached() const { return place_.first.part(0, 0, rows_reached(), width()); }
    /// Whether a recurrence has yet to compute some of them.
    bool awaits_scan() const { return !is_array() && computed_ == nullptr && work_->awaits_scan(reached()); }
    executor& work() const { return *work_; }
    /// Throws `not_available` unless they are computed.
    grid reached_cells() const;
    /// One that moves in the same way over an array, which stands for `reached_cells` down to any row.
    range_argument over(operand array) const;

    /// A term for each cell, row by row, of a range that slides or is fixed.
    std::vector<lazy> unrolled() const;

    /// The part of `cells` that each row of the run reads.
    window rows() const;

    /// For one that is fixed. Lone cells use the same.
    std::shared_ptr<const sorted_cells> sorted() const;

    /// What `build` makes of `cells(rows)`, kept with the book if they are a range. `variant` tells what that is.
    template <class Derived, class Build>
    std::shared_ptr<const Derived> derive(plan_product variant, std::size_t rows, const Build& build) const {
        if (is_array()) return std::make_shared<const Derived>(build());
        const area source = place_.first.part(0, 0, rows, width());
        return work_->here().workbook.cache().get<Derived>({&source, 1}, cache_variant(variant), build);
    }

private:
    range_argument part(std::size_t row, std::size_t column, std::size_t height, std::size_t width) const;
    bool may_use_device() const { return work_->engines().considers_device(rows_reached() * width()); }
    std::uint64_t cache_variant(plan_product variant) const;
    slice cells_by_column(std::size_t rows) const;
    void add_column(const area& cells, std::vector<slice>& pieces) const;

    executor* work_;
    moving_area place_;  ///< For an array, a place in it.
    operand array_;
    const term_array* computed_ = nullptr;  ///< The plan's steps for each cell; `place_` is then a place among them.
};

}  // namespace filldown::plans

// Evaluates one cell, and puts what it gives into the book: a value, an array, or the news that it cannot be computed.
#pragma once

#include "workbook/recalculation/agenda.hpp"

namespace filldown {

struct outcome {
    operand value;
    std::string uncomputable;  ///< If not empty, the value is of no use.
};

outcome evaluate_row(context& here, task_row target);

/// How often each anchor's array has changed its size in one recalculation.
using resize_counts = absl::btree_map<address, int>;

class result_store {
public:
    result_store(model& state, const agenda& pending, resize_counts& resizes)
        : model_(state), agenda_(pending), resizes_(resizes) {}

    /// Stores a single value in a reserved cell, from any thread. Returns false for all else, which needs `store`.
    bool store_if_plain(task_row target, const outcome& result) const;
    void store(task_row target, const outcome& result);
    /// Reports the cells, which keep their stored values or get an error.
    void give_up(task_row target, std::string cause, std::optional<address> cycle = std::nullopt);

    /// At the end of a pass: if a spill has grown, whatever reads anywhere may have missed its new cells.
    void conclude();

    bool is_in_table(const node& holder, address at) const;

private:
    cell as_displayed(address at, cell value) const;
    void fill(const area& cells, const grid& values);
    void place(task_row target, const matrix* array, cell single);
    std::optional<area> wanted_by(task_row target, const matrix& array) const;
    bool has_room(const area& wanted, const area& held) const;
    void note_growth(const area& filled);

    model& model_;
    const agenda& agenda_;
    resize_counts& resizes_;
    bool has_grown_ = false;
};

}  // namespace filldown

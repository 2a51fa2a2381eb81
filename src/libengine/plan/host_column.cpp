#include "plan/host_column.hpp"

#include <atomic>
#include <mutex>

#include "functions/interpreter.hpp"
#include "support/parallel.hpp"

namespace filldown {
namespace {

constexpr std::size_t rows_per_call_piece = 2048;
/// An interpreted row may scan a whole range.
constexpr std::size_t rows_per_interpreted_piece = 64;

std::optional<cell> one_value(context& here, const operand& result) {
    if (const cell* value = result.as_cell()) return *value;
    if (result.as_lambda() != nullptr || result.as_area_list() != nullptr) return std::nullopt;
    if (result.as_area() != nullptr && here.mode == range_mode::intersect) return here.read_single(result);
    const grid cells = here.read(result);
    return cells.size() == 1 ? std::optional(cells[0]) : std::nullopt;
}

/// `start_piece(here, rows)` returns the function that gives a row's result on that thread.
template <class StartPiece>
std::optional<slice> fill_column(context& first, const run& formulas, std::size_t grain,
                                 const StartPiece& start_piece) {
    const slice column = slice::allocate(element_type::cell, formulas.cells.rows(), buffer::residence::host);
    const std::span<cell> results = column.edit();
    std::atomic<bool> gave_up = false;
    std::mutex mutex;
    parallel_for(results.size(), grain, [&](std::size_t first_row, std::size_t last_row) {
        context here(first.workbook, first.calculation);
        formulas.aim(here, formulas.cells.first_row);
        here.mode = first.mode;
        auto result_of = start_piece(here, last_row - first_row);
        type_set types;
        for (std::size_t row = first_row; row < last_row && !gave_up.load(std::memory_order_relaxed); ++row) {
            here.caller.first_row = here.caller.last_row = formulas.cells.first_row + static_cast<std::int32_t>(row);
            here.run_row = row;
            const std::optional<cell> result = result_of(row);
            if (!result || here.blocked || !here.uncomputable.empty()) gave_up = true;
            results[row] = result.value_or(cell());
            types |= results[row].type();
        }
        column.storage->add_types(types);
        const std::scoped_lock lock(mutex);
        first.blocked = first.blocked || here.blocked;
        if (!here.uncomputable.empty()) first.uncomputable = here.uncomputable;
    });
    return gave_up ? std::nullopt : std::optional(column);
}

/// The latest result for each of some thousands of arguments.
class recent_results {
public:
    explicit recent_results(std::size_t rows) : entries_(std::bit_ceil(std::min<std::size_t>(rows, 1 << 14))) {}

    template <class Compute>
    std::optional<cell> find_or(cell argument, const Compute& compute) {
        entry& found = entries_[(argument.bits() * 0x9E37'79B9'7F4A'7C15 >> 50) & (entries_.size() - 1)];
        if (found.argument == argument) return found.result;
        const std::optional<cell> result = compute();
        if (result) found = {argument, *result};
        return result;
    }

private:
    struct entry {
        cell argument = cell::from_bits(cell_bits::exponent);  ///< No cell has these bits.
        cell result;
    };
    std::vector<entry> entries_;
};

}  // namespace

std::optional<slice> call_down_column(context& first, const run& formulas, const function& callee,
                                      std::span<const column_argument> arguments) {
    std::vector<operand> fixed(std::max<std::size_t>(arguments.size(), callee.parameter_count - callee.repeated));
    std::vector<std::pair<std::size_t, const cell*>> varying;
    for (std::size_t index = 0; index < fixed.size(); ++index) {
        if (index >= arguments.size()) {
            fixed[index] = default_argument(callee, index);
        } else if (const slice* column = std::get_if<slice>(&arguments[index])) {
            varying.emplace_back(index, column->cells().data());
        } else {
            fixed[index] = std::get<operand>(arguments[index]);
        }
    }
    const bool may_recur = varying.size() == 1 && !callee.has(trait::reads_caller);
    return fill_column(first, formulas, rows_per_call_piece, [&](context& here, std::size_t rows) {
        return [&, given = fixed, recent = recent_results(may_recur ? rows : 0)](std::size_t row) mutable {
            const auto call = [&] {
                for (const auto& [index, cells] : varying) given[index] = cells[row];
                return one_value(here, callee.host(here, given));
            };
            return may_recur ? recent.find_or(varying[0].second[row], call) : call();
        };
    });
}

std::optional<slice> interpret_down_column(context& first, const run& formulas, const expression& part) {
    const auto interpret = &part == formulas.formula.get() ? evaluate_result : evaluate;
    return fill_column(first, formulas, rows_per_interpreted_piece, [&](context& here, std::size_t /*rows*/) {
        return [&](std::size_t /*row*/) { return one_value(here, interpret(here, part)); };
    });
}

}  // namespace filldown

#include "compile/lowering.hpp"

#include <absl/container/inlined_vector.h>

#include "compile/unrolled_calls.hpp"
#include "functions/binder/resolved_formula.hpp"
#include "functions/interpreter.hpp"
#include "store/book.hpp"
#include "support/roomy_stack.hpp"
#include "support/scoped.hpp"

namespace filldown {

namespace {

/// Whether a call gives a cell, or else a number or an error, which an aggregate takes alike.
bool always_refers(const function& callee, std::span<const lowered> given) {
    if (callee.plan == algorithm::index) return given[0].as<moving_area>() != nullptr;
    if (callee.plan != algorithm::x_lookup) return callee.has(trait::makes_references);
    const operand* fallback = given.size() > 3 ? given[3].as<operand>() : nullptr;
    const bool is_harmless =
        fallback != nullptr &&
        (fallback->is_omitted() || (fallback->as_cell() != nullptr && fallback->as_cell()->is_number()));
    return given[2].as<moving_area>() != nullptr && (given.size() <= 3 || is_harmless);
}

/// Shortens whole columns for a function that passes over blanks. They stay as tall as one another, and too tall to be
/// summed in order, so the result keeps its bits.
void cut_blank_tails(const axis& along, const function& callee, std::span<lowered> arguments) {
    const bool pairs = callee.plan == algorithm::sum_product || callee.reading == array_reading::number_pairs;
    if (!pairs && callee.plan != algorithm::aggregate && callee.reading != array_reading::numbers) return;
    std::vector<area*> ranges;
    std::size_t kept = longest_ordered_window;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (takes_one_value(callee.parameter_at(index))) continue;
        moving_area* range = std::get_if<moving_area>(&arguments[index].form);
        const bool is_tall = range != nullptr && range->is_fixed() && range->first.rows() > longest_ordered_window;
        if (pairs && (!is_tall || (!ranges.empty() && ranges[0]->rows() != range->first.rows()))) return;
        if (!is_tall) continue;
        ranges.push_back(&range->first);
        kept = std::max<std::size_t>(kept, along.used_part(range->first).rows());
    }
    for (area* each : ranges) *each = each->part(0, 0, std::min<std::size_t>(kept + 1, each->rows()), each->columns());
}

}  // namespace

lowered lowering::of(const expression& source, const operand& value) {
    if (const area* cells = value.as_area()) return {&source, moving_area{*cells}};
    return {&source, value};
}

lowered lowering::lower(const expression& part, demand wanted) {
    // In a sweep, reading a cell lowers its formula too, so the depth has no small bound.
    if (is_stack_low()) return on_roomy_stack([&] { return lower(part, wanted); });
    const auto once = [&] {
        lowered value = lower_node(part, wanted);
        value.source = &part;
        return wanted.mode == range_mode::intersect ? intersected(std::move(value), wanted) : value;
    };
    return part.kind == expression_kind::call ? axis_.on_each_path(part, wanted, once) : once();
}

lowered lowering::lower_node(const expression& part, demand wanted) {
    switch (part.kind) {
        case expression_kind::omitted: return {&part, operand()};
        case expression_kind::literal: return {&part, operand(part.value)};
        case expression_kind::array: return {&part, constant_array(part)};
        case expression_kind::run_literal: return {&part, single{axis_.run_literal(part.index)}};
        case expression_kind::reference: return lower_reference(part, wanted);
        case expression_kind::shared: return lower_shared(part, wanted);
        case expression_kind::call: return lower_call(part, wanted);
        default: return axis_.interpret(part, wanted);
    }
}

lowered lowering::lower_reference(const expression& part, demand wanted) {
    const reference& target = part.target;
    if (target.first_sheet != target.last_sheet) return axis_.interpret(part, wanted);
    const book& source = axis_.here().workbook;
    const address first = axis_.here().caller.corner();
    moving_area range{source.resolve(target, first)};
    const std::optional<std::int32_t> lane = axis_.last_row_offset();
    if (!lane || !part.facts.varies_by_row) return {&part, range};

    // The edges may be written in either order. They must not cross, or wrap around the sheet, on the way down.
    const area last = source.resolve(target, {first.sheet, first.row + *lane, first.column});
    for (const auto& [top, bottom] :
         {std::pair(target.first_row, target.last_row), std::pair(target.last_row, target.first_row)}) {
        range.top_moves = !top.absolute;
        range.bottom_moves = !bottom.absolute;
        const bool is_top =
            top.from(first.row) == range.first.first_row && bottom.from(first.row) == range.first.last_row;
        if (is_top && range.in_lane(*lane) == last) return {&part, range};
    }
    return axis_.interpret(part, wanted);
}

lowered lowering::lower_shared(const expression& part, demand wanted) {
    const std::pair key(&part.definition(), wanted);
    if (const auto known = definitions_.find(key); known != definitions_.end()) return known->second;
    const std::size_t assumptions = axis_.assumptions();
    lowered value = lower(part.definition(), wanted);
    if (axis_.assumptions() > assumptions) return value;
    return definitions_.emplace(key, std::move(value)).first->second;
}

lowered lowering::intersected(lowered given, demand wanted) {
    const term_array* chosen = given.as<term_array>();
    if (chosen != nullptr && chosen->is_reference) return axis_.interpret(*given.source, wanted);
    const moving_area* range = given.as<moving_area>();
    if (range == nullptr) return given;

    const address caller = axis_.here().caller.corner();
    const std::int32_t lane = axis_.last_row_offset().value_or(0);
    const std::optional<area> first = implicit_intersection(range->first, caller);
    const std::optional<area> last =
        implicit_intersection(range->in_lane(lane), {caller.sheet, caller.row + lane, caller.column});
    const bool is_one_row = range->first.rows() == 1 && range->top_moves == range->bottom_moves;
    if (!axis_.last_row_offset() || is_one_row)
        return first ? lowered{given.source, moving_area{*first, range->top_moves, range->top_moves}}
                     : of(*given.source, error_code::value);
    const bool is_beside = first && last && first->first_row == caller.row && last->first_row == caller.row + lane;
    return is_beside ? lowered{given.source, moving_area{*first, true, true}} : axis_.interpret(*given.source, wanted);
}

lowered lowering::lower_argument(const expression& call, std::size_t index, demand wanted) {
    const parameter kind = call.callee->parameter_at(index);
    return lower(call.operands[index], takes_one_value(kind) ? demand{mode_of(call), wanted.expects_one_value}
                                                             : demand{.needs_place = kind == parameter::place});
}

lowered lowering::lower_call(const expression& call, demand wanted) {
    const function& callee = *call.callee;
    if (callee.special != nullptr && callee.columnwise == nullptr && callee.own_body == nullptr)
        return axis_.interpret(call, wanted);
    if (callee.has(trait::selects)) return lower_selection(call, wanted);

    std::vector<lowered> arguments;
    arguments.reserve(call.operands.size());
    while (arguments.size() < call.operands.size()) arguments.push_back(lower_argument(call, arguments.size(), wanted));
    std::optional<lowered> value = axis_.fold(call, arguments, wanted);
    if (!value && callee.is_lane()) value = apply_lanes(call, arguments);
    if (!value) cut_blank_tails(axis_, callee, arguments);
    if (const auto result = value || callee.is_lane() ? std::nullopt : unroll_call(*this, axis_, callee, arguments))
        return {&call, single{*result}};
    const bool refers = always_refers(callee, arguments);
    if (!value) value = axis_.call(call, std::move(arguments), wanted);
    if (const single* one = value->as<single>(); one != nullptr && refers)
        value->form = single{one->value, terms_.constant(true)};
    return std::move(*value);
}

lowered lowering::lower_selection(const expression& call, demand wanted) {
    std::vector<lowered> arguments = {lower_argument(call, 0, wanted)};
    const std::optional<single> first = one_value(arguments[0]);
    std::optional<cell> known = first ? terms_.constant_value(first->value) : std::nullopt;
    if (first && !known) known = axis_.assumed_condition(call, first->value);
    if (known) {
        const auto [branch, value] = select_argument(axis_.here(), *call.callee, call.operands.size(), *known);
        const lowered chosen = branch != 0 ? lower(call.operands[branch], wanted) : of(call, value);
        return chosen.is_omitted() ? of(call, cell()) : chosen;
    }
    const scoped branching(axis_.open_branches, axis_.open_branches + 1);
    // One condition passes a whole branch on. An array of them picks cell by cell.
    while (arguments.size() < call.operands.size())
        arguments.push_back(first ? lower(call.operands[arguments.size()], wanted)
                                  : lower_argument(call, arguments.size(), wanted));
    // A sweep follows each branch by itself, and so keeps a reference as one.
    const auto is_place = [&](const lowered& branch) {
        const moving_area* range = branch.as<moving_area>();
        return range != nullptr && (wanted.needs_place || !range->first.is_single());
    };
    if (first && !axis_.last_row_offset() && call.callee->is(ops::if_else) &&
        std::ranges::any_of(std::span(arguments).subspan(1), is_place))
        return axis_.interpret(call, wanted);
    std::optional<lowered> value = first ? select_whole(call, arguments) : apply_lanes(call, arguments);
    return value ? std::move(*value) : axis_.interpret(call, wanted);
}

std::optional<lowered> lowering::select_whole(const expression& call, std::span<const lowered> arguments) {
    absl::InlinedVector<term, 8> values, origins;
    single result;
    for (const lowered& given : arguments) {
        const std::optional<single> one = one_value(given);
        if (!one) break;
        const bool is_branch = !values.empty();
        values.push_back(one->value);
        origins.push_back(!is_branch ? one->value : one->is_reference ? *one->is_reference : terms_.constant(false));
        if (is_branch && one->is_reference) result.is_reference = one->is_reference;
        result.is_of_unknown_origin = result.is_of_unknown_origin || (is_branch && one->is_of_unknown_origin);
    }
    if (values.size() == arguments.size()) {
        result.value = terms_.apply(*call.callee, values);
        // IFERROR gives its first argument as a value, so there the condition does not tell the origin.
        if (result.is_reference && !call.callee->is(ops::if_else)) result.is_of_unknown_origin = true;
        if (result.is_reference) result.is_reference = terms_.apply(*call.callee, origins);
        return lowered{&call, result};
    }

    if (arguments.size() != 3) return std::nullopt;
    const auto yes = unrolled(arguments[1], unrolling::elementwise),
               no = unrolled(arguments[2], unrolling::elementwise);
    if (!yes || !no || yes->rows != no->rows || yes->columns != no->columns) return std::nullopt;
    // A condition that fails gives one error, and no array of them.
    const term zero = terms_.constant(0);
    const term condition =
        axis_.unless_failed(values[0], terms_.apply(*call.callee, std::array{values[0], zero, zero}));
    if (const std::optional<cell> error = terms_.constant_value(condition)) return of(call, *error);
    term_array chosen = apply_to_cells(call, std::array{term_array{1, 1, {condition}}, *yes, *no});
    chosen.is_reference = yes->is_reference || no->is_reference;
    return lowered{&call, std::move(chosen)};
}

std::optional<single> lowering::one_value(const lowered& given) {
    if (const single* one = given.as<single>()) return *one;
    if (const moving_area* range = given.as<moving_area>()) {
        if (!range->first.is_single() || range->top_moves != range->bottom_moves) return std::nullopt;
        return single{axis_.cell_at(range->first.corner(), range->top_moves), terms_.constant(true)};
    }
    const operand* known = given.as<operand>();
    if (known == nullptr || (known->as_cell() == nullptr && !known->is_omitted())) return std::nullopt;
    return single{terms_.constant(known->is_omitted() ? cell() : *known->as_cell())};
}

std::optional<term_array> lowering::unrolled(const lowered& given, unrolling purpose) {
    const address caller = axis_.here().caller.corner();
    if (const term_array* cells = given.as<term_array>()) return *cells;
    if (const std::optional<single> one = one_value(given)) return term_array{1, 1, {one->value}, caller};
    if (const moving_area* range = given.as<moving_area>()) {
        if (range->top_moves != range->bottom_moves || !axis_.can_unroll(*range, purpose)) return std::nullopt;
        term_array cells{range->first.rows(), range->first.columns(), {}, range->first.corner(), true};
        cells.cells.reserve(cells.rows * cells.columns);
        while (cells.cells.size() < cells.rows * cells.columns)
            cells.cells.push_back(axis_.cell_at(cells.place_of(cells.cells.size()), range->top_moves));
        return cells;
    }
    const matrix* array = given.as<operand>() != nullptr ? given.as<operand>()->as_matrix() : nullptr;
    if (array == nullptr || !axis_.can_unroll({area().part(0, 0, array->rows, array->columns)}, purpose))
        return std::nullopt;
    term_array constants{array->rows, array->columns, {}, caller};
    for (const cell each : array->cells) constants.cells.push_back(terms_.constant(each));
    return constants;
}

std::optional<lowered> lowering::apply_lanes(const expression& call, std::span<const lowered> arguments) {
    const bool is_random = call.callee->has(trait::is_random);
    absl::InlinedVector<term, 8> values;
    for (const lowered& given : arguments) {
        if (const std::optional<single> one = one_value(given)) values.push_back(one->value);
    }
    if (values.size() == arguments.size()) {
        const auto draw = is_random ? std::optional(axis_.random_draw(call, 0)) : std::nullopt;
        return lowered{&call, single{terms_.apply(*call.callee, values, draw)}};
    }

    std::vector<term_array> arrays;
    std::size_t rows = 1, columns = 1;
    for (const lowered& given : arguments) {
        std::optional<term_array> cells = unrolled(given, unrolling::elementwise);
        if (!cells) break;
        rows = std::max(rows, cells->rows);
        columns = std::max(columns, cells->columns);
        arrays.push_back(std::move(*cells));
    }
    // A blank that is picked cell by cell is 0.
    const auto finished = [&](term value) {
        const bool picks_blank = call.callee->has(trait::selects) && terms_.types(value).has(value_type::blank);
        return picks_blank ? terms_.call(ops::shown, value) : value;
    };
    if (arrays.size() == arguments.size() &&
        axis_.can_unroll({area().part(0, 0, rows, columns)}, unrolling::elementwise)) {
        term_array results = apply_to_cells(call, arrays);
        std::ranges::transform(results.cells, results.cells.begin(), finished);
        return lowered{&call, std::move(results)};
    }

    values.clear();
    for (const lowered& given : arguments) {
        const std::optional<single> one = one_value(given);
        const std::optional<term> value = one ? one->value : axis_.elements_of(given);
        if (!value || is_random) return std::nullopt;
        values.push_back(*value);
    }
    return lowered{&call, each_element{finished(terms_.apply(*call.callee, values))}};
}

term_array lowering::apply_to_cells(const expression& call, std::span<const term_array> arguments) {
    term_array results{1, 1, {}, axis_.here().caller.corner()};
    for (const term_array& each : arguments) {
        if (results.is_single() && each.is_long()) results.corner = each.corner;
        results.rows = std::max(results.rows, each.rows);
        results.columns = std::max(results.columns, each.columns);
    }
    axis_.credit({});
    std::vector<term> given(arguments.size());
    for (std::size_t index = 0; index < results.rows * results.columns; ++index) {
        for (std::size_t argument = 0; argument < given.size(); ++argument)
            given[argument] = arguments[argument].broadcast(index / results.columns, index % results.columns, terms_);
        const auto draw =
            call.callee->has(trait::is_random) ? std::optional(axis_.random_draw(call, index)) : std::nullopt;
        results.cells.push_back(terms_.apply(*call.callee, given, draw));
        if (results.is_long()) axis_.credit(results.place_of(index));
    }
    return results;
}

}  // namespace filldown

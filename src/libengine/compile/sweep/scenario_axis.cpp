#include "compile/sweep/scenario_axis.hpp"

#include <fmt/format.h>

#include "compile/unrolled_calls.hpp"
#include "functions/binder/precedents.hpp"
#include "functions/binder/resolved_formula.hpp"
#include "functions/interpreter.hpp"
#include "functions/random.hpp"
#include "functions/reference_arrays.hpp"
#include "functions/statistics/subtotals.hpp"
#include "functions/traced_number.hpp"
#include "store/book.hpp"
#include "support/scoped.hpp"

namespace filldown {
namespace {

constexpr std::size_t most_cells_in_array = 1 << 20, most_calls_for_elements = 1 << 10;

bool is_array_of_references(const lowered& given) {
    return makes_references(*given.source) && given.as<operand>() != nullptr &&
           given.as<operand>()->as_matrix() != nullptr;
}

}  // namespace

scenario_axis::scenario_axis(sweep_compilation& whole, model_cells& cells, function_ref<void(context&)> aim)
    : whole_(whole),
      terms_(whole.built.terms),
      cells_(cells),
      here_(whole.built.workbook, &cells.constant_view()),
      present_(whole.built.workbook, &cells.present_view()),
      paths_(whole.built, whole.examples, here_.caller) {
    aim(here_);
    aim(present_);
}

void scenario_axis::give_up(const std::string& cause) const { throw not_vectorizable(here_.caller.corner(), cause); }

void scenario_axis::credit(std::optional<address> origin) {
    whole_.built.origins.resize(terms_.size(), origin.value_or(here_.caller.corner()));
}

std::vector<term> scenario_axis::lower_formula(const expression& root, const area& filled, bool spills) {
    const range_mode mode = here_.mode;
    const auto lower = [&]() -> path_explorer::results {
        lowered result = lowering_.lower(root, {mode, true});
        if (const operand* known = result.as<operand>(); known != nullptr && known->as_lambda() != nullptr)
            result.form = operand(error_code::calc);
        if (const operand* known = result.as<operand>(); known != nullptr && known->is_reference())
            result.form = operand(error_code::value);
        term_array values = cells_of(result);
        if (mode == range_mode::intersect) values = {1, 1, {values.cells[0]}};
        if (spills && (values.rows != filled.rows() || values.columns != filled.columns())) return std::nullopt;
        std::vector<term> shown;
        for (std::size_t index = 0; index < filled.size(); ++index)
            shown.push_back(terms_.shown(values.broadcast(index / filled.columns(), index % filled.columns(), terms_)));
        return shown;
    };
    path_explorer::results values = lower();
    if (paths_.depth() > 0) values = paths_.merge(0, std::move(values), lower);
    if (!values) give_up("its array has no room to spill, or has another size than in the workbook");
    return std::move(*values);
}

lowered scenario_axis::on_each_path(const expression& call, demand wanted, function_ref<lowered()> lower) {
    // A reference may yet be intersected with the row.
    const bool is_fixed = !call.facts.varies_by_row && !call.facts.is_random && !call.facts.may_be_reference;
    known_answers* const known = is_fixed ? cells_.answers() : nullptr;
    if (known == nullptr) return merge_paths(call, wanted, lower);
    const fixed_call key{&call, wanted, here_.caller.sheet, here_.caller.first_column};
    if (const auto found = known->fixed_calls.find(key); found != known->fixed_calls.end()) return found->second;
    lowered result = merge_paths(call, wanted, lower);
    if (paths_.depth() == 0 && result.as<term_array>() == nullptr) known->fixed_calls.emplace(key, result);
    return result;
}

/// Paths are merged at the first call that gives one value, so that those of its neighbours do not multiply them.
lowered scenario_axis::merge_paths(const expression& call, demand wanted, function_ref<lowered()> lower) {
    if (const auto known = on_any_path_.find({&call, wanted}); known != on_any_path_.end()) return known->second;
    const std::size_t depth = paths_.depth(), host_calls = whole_.built.host_calls.size();
    const auto lower_or_split = [&] {
        try {
            return lower();
        } catch (const not_vectorizable&) {
            if (!call.callee->is(ops::if_else) || !split_.insert(&call).second) throw;
            paths_.forget_from(depth);
            return lower();
        }
    };
    single merged;
    const auto value_of = [&](const lowered& given) -> path_explorer::results {
        const std::optional<single> one = lowering_.one_value(given);
        if (!one) return std::nullopt;
        merged.is_of_unknown_origin = merged.is_of_unknown_origin || one->is_of_unknown_origin;
        return std::vector{one->value, one->is_reference.value_or(terms_.constant(false))};
    };
    lowered result = lower_or_split();
    if (paths_.depth() > depth) {
        const bool is_one_value = wanted.expects_one_value || call.callee->result != result_kind::any_operand;
        path_explorer::results values =
            is_one_value && !wanted.needs_place && !unmerged_.contains(&call) ? value_of(result) : std::nullopt;
        if (!values) return result;
        struct gives_more {};
        try {
            values = paths_.merge(depth, std::move(values), [&] {
                path_explorer::results next = value_of(lower_or_split());
                return next ? next : throw gives_more();
            });
        } catch (const gives_more&) {
            unmerged_.insert(&call);
            paths_.forget_from(depth);
            return lower_or_split();
        }
        merged.value = (*values)[0];
        if (terms_.constant_value((*values)[1]) != cell(false)) merged.is_reference = (*values)[1];
        result.form = merged;
    }
    if (!paths_.is_first() || whole_.built.host_calls.size() > host_calls)
        on_any_path_.emplace(std::pair(&call, wanted), result);
    return result;
}

std::optional<cell> scenario_axis::assumed_condition(const expression& call, term condition) {
    if (!call.callee->is(ops::if_else) || !(whole_.assumes_steady_branches || split_.contains(&call)))
        return std::nullopt;
    const term truth = terms_.coerced(condition, parameter::logical);
    if (split_.contains(&call)) return paths_.assume(truth, path_explorer::also::other_branch);
    return whole_.examples.is_steady(truth) ? std::optional(paths_.assume(truth)) : std::nullopt;
}

term scenario_axis::unless_failed(term value, term outcome) {
    const cell error = paths_.assume(terms_.call(ops::error_or_zero, outcome));
    return error.is_error() ? terms_.constant(error) : value;
}

term scenario_axis::run_literal(std::uint32_t index) {
    return terms_.constant(here_.run_literals[index].cells()[here_.run_row]);
}

term scenario_axis::random_draw(const expression& call, std::size_t draw) {
    const cell stream = random_stream(here_.workbook.settings.seed, here_.caller.corner(), call, draw);
    return terms_.call(ops::uniform, stream, here_.caller.first_row, whole_.built.inputs.back());
}

bool scenario_axis::can_unroll(const moving_area& range, unrolling /*purpose*/) {
    return range.first.size() <= most_cells_in_array;
}

term_array scenario_axis::cells_of(const lowered& given) {
    std::optional<term_array> cells = lowering_.unrolled(given, unrolling::elementwise);
    if (!cells)
        give_up(
            fmt::format("it reads a union that the inputs change, or more than {} cells at once", most_cells_in_array));
    return std::move(*cells);
}

std::optional<operand> scenario_axis::if_constant(function_ref<operand()> compute) {
    const scoped blocked(here_.blocked, false);
    operand result = compute();
    if (!here_.uncomputable.empty()) give_up(fmt::format("it needs {}", here_.uncomputable));
    return here_.blocked ? std::nullopt : std::optional(std::move(result));
}

/// A range is one too, whatever its cells hold: the function may not read those that vary.
std::optional<operand> scenario_axis::constant_operand(const lowered& given, parameter kind) {
    if (const operand* known = given.as<operand>()) return *known;
    if (const moving_area* range = given.as<moving_area>();
        range != nullptr && !(takes_one_value(kind) && range->first.is_single()))
        return range->first;
    const single* one = given.as<single>();
    if (one != nullptr && (one->is_reference || one->is_of_unknown_origin) && !takes_one_value(kind))
        return std::nullopt;
    const term_array cells = cells_of(given);
    matrix values(cells.rows, cells.columns);
    for (std::size_t index = 0; index < values.cells.size(); ++index) {
        const std::optional<cell> known = terms_.constant_value(cells.cells[index]);
        if (!known || cells.is_reference) return std::nullopt;
        values.cells[index] = *known;
    }
    return given.as<term_array>() != nullptr ? operand(std::move(values)) : values.cells[0];
}

std::optional<lowered> scenario_axis::fold(const expression& call, std::span<const lowered> arguments,
                                           demand /*wanted*/) {
    const function& callee = *call.callee;
    if (callee.has(trait::is_random) || (callee.special != nullptr && callee.own_body == nullptr) ||
        (callee.is_lane() && !call.facts.may_be_array))
        return std::nullopt;
    std::vector<operand> given;
    for (const lowered& each : arguments) {
        std::optional<operand> known = constant_operand(each, callee.parameter_at(given.size()));
        if (!known) return std::nullopt;
        given.push_back(std::move(*known));
    }
    // These only pass on a place, which no scenario changes: that of a spill, or of a part of a range.
    const bool cuts_range = callee.has(trait::rearranges) && callee.has(trait::gives_reference) &&
                            given[0].as_area() != nullptr && !given[0].as_area()->is_single() &&
                            std::ranges::none_of(std::span(given).subspan(1), &operand::is_reference) &&
                            std::ranges::none_of(given, &operand::as_matrix);
    if (callee.is(ops::spill) || cuts_range) return lowering::of(call, filldown::apply(present_, callee, given));
    const scoped mode(here_.mode, mode_of(call));
    const std::optional<operand> result = if_constant([&] {
        return has_array_of_references(call, given) ? apply_to_each_reference(here_, call, given)
                                                    : filldown::apply(here_, callee, given);
    });
    return result ? std::optional(lowering::of(call, *result)) : std::nullopt;
}

lowered scenario_axis::interpret(const expression& part, demand /*wanted*/) {
    if (part.kind == expression_kind::call && part.callee->is(ops::if_else) && !split_.contains(&part))
        give_up("the inputs choose between references");
    if (part.facts.is_random) give_up("it draws random numbers in a part that has no lane form");
    const std::optional<operand> value = if_constant([&] { return evaluate(here_, part); });
    if (!value && part.kind == expression_kind::call && part.callee->special == nullptr)
        give_up("the inputs choose between references, or between arrays of different sizes");
    if (!value) give_up("a recursive lambda, or a function of the program's own, reads what the inputs change");
    if (value->as_lambda() == nullptr) return lowering::of(part, *value);

    // A lambda will be called for each scenario on a book that holds only one.
    const dependencies needs = find_dependencies(part, here_.workbook);
    const auto varies = [&](const precedent& read) {
        return !here_.calculation->is_ready(here_.workbook.resolve(read.target, here_.caller.corner()));
    };
    if (needs.reads_anywhere || std::ranges::any_of(needs.precedents, varies))
        give_up("a lambda reads cells that the inputs change");
    return {&part, *value};
}

lowered scenario_axis::call(const expression& call, std::vector<lowered> arguments, demand wanted) {
    if (call.callee->own_body != nullptr && !call.facts.is_random)
        return call_on_host(call, *call.callee, arguments, wanted);
    if (call.callee->host == nullptr) return interpret(call, wanted);
    const function& callee = call.callee->plan == algorithm::subtotal ? pass_over_cells(call, arguments) : *call.callee;
    const bool is_delegated = &callee != call.callee;
    if (const auto value = is_delegated ? unroll_call(lowering_, *this, callee, arguments) : std::nullopt)
        return {&call, single{*value}};
    const std::size_t depth = paths_.depth();
    if (std::ranges::none_of(arguments, is_array_of_references)) {
        std::optional<lowered> value = call_in_lanes(call, callee, arguments, wanted);
        if (!value) paths_.forget_from(depth);
        if (!value && !is_delegated) value = call_for_each_element(call, arguments);
        if (value) return std::move(*value);
    }
    const scoped reads_more_than_needed(open_branches, open_branches + 1);
    return call_on_host(call, callee, arguments, wanted);
}

std::optional<lowered> scenario_axis::call_in_lanes(const expression& call, const function& callee,
                                                    std::span<const lowered> arguments, demand wanted) {
    if (auto value = look_up_in_constants(call, arguments, wanted)) return value;
    if (const auto value = unroll_ranges(*this, callee, arguments)) return lowered{&call, single{*value}};
    // INDEX of a range is a reference, and of an array moves its terms.
    const bool gives_place =
        callee.has(trait::gives_reference) && callee.plan != algorithm::x_lookup &&
        (wanted.needs_place || (arguments[0].as<term_array>() == nullptr && arguments[0].as<single>() == nullptr));
    return gives_place || callee.has(trait::makes_references) ? specialize(call, arguments, wanted)
                                                              : trace_body(*this, call, arguments);
}

/// Where arrays are given for single values, as in LARGE(A1:A9,{1,2,3}).
std::optional<lowered> scenario_axis::call_for_each_element(const expression& call,
                                                            std::span<const lowered> arguments) {
    const function& callee = *call.callee;
    if (callee.has(trait::is_random) || (callee.plan == algorithm::none && callee.traced == nullptr))
        return std::nullopt;
    std::vector<std::pair<std::size_t, term_array>> arrays;
    term_array results{1, 1, {}, here_.caller.corner()};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (!takes_one_value(callee.parameter_at(index)) || lowering_.one_value(arguments[index])) continue;
        const term_array& cells = arrays.emplace_back(index, cells_of(arguments[index])).second;
        results.rows = std::max(results.rows, cells.rows);
        results.columns = std::max(results.columns, cells.columns);
    }
    if (arrays.empty() || results.rows * results.columns > most_calls_for_elements) return std::nullopt;
    std::vector<lowered> given(arguments.begin(), arguments.end());
    const auto lower = [&]() -> path_explorer::results {
        std::optional<lowered> value = fold(call, given, {});
        if (!value) value = call_in_lanes(call, callee, given, {});
        return value ? std::optional(std::vector{cells_of(*value).cells[0]}) : std::nullopt;
    };
    const std::size_t depth = paths_.depth();
    for (std::size_t place = 0; place < results.rows * results.columns; ++place) {
        for (const auto& [index, cells] : arrays)
            given[index].form = single{cells.broadcast(place / results.columns, place % results.columns, terms_)};
        path_explorer::results value = lower();
        if (value && paths_.depth() > depth) value = paths_.merge(depth, std::move(value), lower);
        paths_.forget_from(depth);
        if (!value) return std::nullopt;
        results.cells.push_back(value->front());
    }
    return lowered{&call, std::move(results)};
}

cell scenario_axis::assume_argument(const function& callee, term value, parameter kind) {
    if (const std::optional<cell> known = terms_.constant_value(value)) return *known;
    if (kind == parameter::logical)
        return paths_.assume(terms_.coerced(value, kind), path_explorer::also::other_branch);
    if (callee.has(trait::counts_places)) value = terms_.call(ops::place_class, value);
    return paths_.assume(value, path_explorer::also::whole_numbers_between);
}

/// A table of results needs no assumption, however many keys there are.
std::optional<lowered> scenario_axis::look_up_in_constants(const expression& call, std::span<const lowered> arguments,
                                                           demand wanted) {
    const function& callee = *call.callee;
    if ((!is_lookup(callee.plan) && callee.plan != algorithm::index) ||
        (callee.has(trait::gives_reference) && !wanted.expects_one_value))
        return std::nullopt;
    std::vector<traced> given;
    for (const lowered& each : arguments) {
        const moving_area* range = each.as<moving_area>();
        const bool takes_one = takes_one_value(callee.parameter_at(given.size()));
        const std::optional<single> one = takes_one && !each.is_omitted() ? lowering_.one_value(each) : std::nullopt;
        if (one && !terms_.constant_value(one->value)) {
            given.emplace_back(one->value);
            continue;
        }
        const std::optional<operand> known = constant_operand(each, callee.parameter_at(given.size()));
        if (!known || known->as_area_list() != nullptr || (!one && range != nullptr && cells_.may_vary(range->first)))
            return std::nullopt;
        given.emplace_back(*known);
    }
    const std::optional<term> found =
        whole_.tables.tabulate(here_, callee, given, wanted.mode == range_mode::intersect);
    if (found && callee.plan == algorithm::index) {
        const term is_one = terms_.call(ops::negation, terms_.call(ops::same, *found, lookup_tables::not_one_value));
        if (std::ranges::count(whole_.examples.of(is_one), cell(false)) > 0) return std::nullopt;
        whole_.built.guard(is_one, here_.caller.corner());
    }
    return found ? std::optional(lowered{&call, single{*found, {}, call.facts.may_be_reference}}) : std::nullopt;
}

/// Computes the call now, by assuming each of its single values.
std::optional<lowered> scenario_axis::specialize(const expression& call, std::span<const lowered> arguments,
                                                 demand wanted) {
    const std::size_t depth = paths_.depth();
    std::vector<lowered> assumed(arguments.begin(), arguments.end());
    for (std::size_t index = 0; index < assumed.size(); ++index) {
        const parameter kind = call.callee->parameter_at(index);
        const std::optional<single> one = takes_one_value(kind) ? lowering_.one_value(assumed[index]) : std::nullopt;
        if (one && !assumed[index].is_omitted())
            assumed[index].form = operand(assume_argument(*call.callee, one->value, kind));
    }
    std::optional<lowered> value = fold(call, assumed, wanted);
    if (!value) paths_.forget_from(depth);
    return value;
}

/// Turns the arguments of SUBTOTAL or AGGREGATE into those of the function that it names.
const function& scenario_axis::pass_over_cells(const expression& call, std::vector<lowered>& arguments) {
    const std::optional<delegation> to = delegation_of(*call.callee, [&](std::size_t index) {
        const std::optional<single> number = lowering_.one_value(arguments[index]);
        return number ? paths_.assume(number->value) : cell();
    });
    if (!to || (to->has_k && arguments.size() != to->first_range + 2))
        give_up(fmt::format("the inputs choose the function of {}", call.callee->name));
    arguments.erase(arguments.begin(), arguments.begin() + static_cast<std::ptrdiff_t>(to->first_range));
    for (lowered& given : std::span(arguments).first(to->has_k ? 1 : arguments.size())) {
        const moving_area* range = given.as<moving_area>();
        if (range == nullptr && !to->has_k)
            give_up(fmt::format("the inputs choose a reference for {}", call.callee->name));
        const std::optional<area> used =
            range != nullptr ? std::optional(*trimmed(grid(here_.workbook, range->first)).cells()) : std::nullopt;
        term_array cells = used ? term_array{used->rows(), used->columns(), {}, used->corner(), true} : cells_of(given);
        // A cell that is passed over is not read: it may be the subtotal itself.
        const std::vector<area> skipped = used ? skipped_areas(here_, *used, to->skips) : std::vector<area>();
        while (cells.cells.size() < cells.rows * cells.columns) {
            const address place = cells.place_of(cells.cells.size());
            const bool is_skipped =
                std::ranges::any_of(skipped, [&](const area& part) { return part.contains(place); });
            cells.cells.push_back(is_skipped ? terms_.constant({}) : cells_.at(place));
        }
        for (term& value : to->skips.errors ? std::span(cells.cells) : std::span<term>())
            value = terms_.call(ops::if_error, value, cell());
        given.form = std::move(cells);
    }
    return to->plain;
}

/// A range whose cells vary is passed as an array.
traced scenario_axis::host_argument(const function& callee, const lowered& given, parameter kind) {
    const std::optional<operand> known = constant_operand(given, kind);
    const auto read = [&] { return cell(here_.read_each(*known, [](const grid& /*cells*/) { return true; })); };
    if (known && (kind == parameter::place || !known->is_reference() || if_constant(read))) return *known;
    const single* one = given.as<single>();
    const bool may_be_reference = one != nullptr
                                      ? one->is_reference || one->is_of_unknown_origin
                                      : given.as<term_array>() != nullptr && given.as<term_array>()->is_reference;
    const bool is_taken_alike =
        takes_one_value(kind) || one == nullptr || terms_.types(one->value).within(number_or_error);
    if (may_be_reference && (kind == parameter::place || !is_taken_alike))
        give_up(fmt::format("the inputs choose a reference for {}", callee.name));
    term_array cells = cells_of(given);
    cells.is_reference = cells.is_reference || given.as<moving_area>() != nullptr;
    return one != nullptr || (cells.is_single() && takes_one_value(kind)) ? traced(cells.cells[0])
                                                                          : traced(std::move(cells));
}

lowered scenario_axis::call_on_host(const expression& call, const function& callee, std::span<const lowered> arguments,
                                    demand wanted) {
    if (callee.has(trait::is_random)) give_up(fmt::format("{} draws random numbers on the host", callee.name));
    if (callee.has(trait::reads_anywhere) || callee.has(trait::reads_caller) || callee.is(ops::spill))
        give_up(fmt::format("the inputs decide what {} refers to", callee.name));
    if (callee.has(trait::resizes_last_range) && arguments.size() == 3 && !arguments[2].is_omitted()) {
        const moving_area *tested = arguments[0].as<moving_area>(), *summed = arguments[2].as<moving_area>();
        if (tested != nullptr && summed != nullptr &&
            (tested->first.rows() != summed->first.rows() || tested->first.columns() != summed->first.columns()))
            give_up(fmt::format("the ranges of {} differ in size", callee.name));
    }

    std::vector<traced> given;
    bool has_one_result = callee.result != result_kind::any_operand, passes_range_as_array = false;
    for (const lowered& each : arguments) {
        const parameter kind = callee.parameter_at(given.size());
        if (is_array_of_references(each)) give_up(fmt::format("{} takes an array of references", callee.name));
        const term_array* cells = std::get_if<term_array>(&given.emplace_back(host_argument(callee, each, kind)));
        has_one_result = has_one_result && (!takes_one_value(kind) || lowering_.one_value(each));
        passes_range_as_array =
            passes_range_as_array || (cells != nullptr && cells->is_reference && &callee == call.callee);
    }
    const auto one = [&](term value) { return lowered{&call, single{value, {}, call.facts.may_be_reference}}; };
    // The program's own function is not tried on values that no scenario has.
    const bool is_built_in = callee.own_body == nullptr;
    if (const auto found = is_built_in && callee.plan != algorithm::index ? whole_.tables.tabulate(here_, callee, given)
                                                                          : std::nullopt)
        return one(*found);
    const auto has_few_values = [&](const traced& each) {
        const term* value = std::get_if<term>(&each);
        return value != nullptr ? paths_.has_few_values(*value) : std::holds_alternative<operand>(each);
    };
    if (is_built_in && &callee == call.callee && std::ranges::all_of(given, has_few_values) &&
        paths_.may_specialize()) {
        if (std::optional<lowered> value = specialize(call, arguments, wanted)) return std::move(*value);
    }
    if (has_one_result && !passes_range_as_array) return one(add_host_call(callee, std::move(given), 1, 1).cells[0]);

    // The present scenario shows the size of the result, and whether the function insists on a reference.
    const operand example = evaluate(present_, call);
    if (example.as_lambda() != nullptr || example.as_area_list() != nullptr)
        give_up("the inputs choose a lambda or a union");
    const grid size = present_.read(example);
    if (passes_range_as_array) {
        std::vector<operand> arrays;
        for (const traced& each : given) {
            const operand value = evaluate(present_, call.operands[arrays.size()]);
            const bool is_array = std::holds_alternative<term_array>(each) && value.is_reference();
            arrays.push_back(is_array ? operand(present_.read(value).to_matrix()) : value);
        }
        // A #VALUE! that has another cause would hide a refusal, so it counts as one.
        const scoped mode(present_.mode, mode_of(call));
        const operand result = filldown::apply(present_, callee, arrays);
        const cell first = present_.read(result).at(0, 0);
        if (first == error_code::value || (first.is_error() && first != size.at(0, 0)))
            give_up(fmt::format("{} takes a reference to cells that the inputs change", callee.name));
    }
    if (size.size() > most_cells_in_array)
        give_up(fmt::format("it makes an array of more than {} cells", most_cells_in_array));
    term_array results = add_host_call(callee, std::move(given), size.rows(), size.columns(), !has_one_result);
    results.is_reference = example.as_area() != nullptr;
    return results.is_single() ? one(results.cells[0]) : lowered{&call, std::move(results)};
}

term scenario_axis::collated(term left, term right) {
    const auto as_argument = [&](term value) {
        const std::optional<cell> known = terms_.constant_value(value);
        return known ? traced(operand(*known)) : value;
    };
    const std::vector<traced> texts = {as_argument(left), as_argument(right)};
    const std::optional<term> order = whole_.tables.tabulate(here_, ops::collated, texts);
    return order ? *order : add_host_call(ops::collated, texts, 1, 1).cells[0];
}

term_array scenario_axis::add_host_call(const function& callee, std::vector<traced> arguments, std::size_t rows,
                                        std::size_t columns, bool may_change_size) {
    const type_set types = callee.result == result_kind::number    ? number_or_error
                           : callee.result == result_kind::boolean ? boolean_or_error
                                                                   : any_type;
    if (types.has(value_type::text)) whole_.tables.forget_texts();
    term_array results{rows, columns, {}, here_.caller.corner()};
    while (results.cells.size() < rows * columns) results.cells.push_back(terms_.carried(terms_.size(), types));
    whole_.built.host_calls.push_back({here_.caller.corner(), &callee, std::move(arguments), results});
    if (may_change_size) {
        const term fits = terms_.carried(terms_.size(), value_type::boolean);
        whole_.built.host_calls.back().results.cells.push_back(fits);
        whole_.built.guard(fits, here_.caller.corner());
    }
    return results;
}

}  // namespace filldown

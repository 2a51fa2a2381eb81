// Traces the body of a host function for the scenarios of a sweep, and unfolds the search of a lookup.
#include "compile/sweep/scenario_axis.hpp"
#include "compile/term_tracer.hpp"
#include "filldown/range_operations.hpp"
#include "functions/ranges/finding.hpp"
#include "store/book.hpp"
#include "support/scoped.hpp"

namespace filldown {
namespace {

/// Beyond these, a call on the host is faster than its steps.
constexpr std::size_t most_cells_traced = 1 << 13, most_steps_in_body = 1 << 19, most_keys_bisected = 1 << 10;

}  // namespace

class body_tracer final : term_tracer {
public:
    body_tracer(scenario_axis& along, const expression& call)
        : term_tracer(along.terms_, most_steps_in_body),
          axis_(along),
          paths_(along.paths_),
          call_(call),
          callee_(*call.callee) {}

    std::optional<lowered> trace(std::span<const lowered> arguments) {
        if (!is_lookup(callee_.plan) && !callee_.has(trait::rearranges) &&
            (callee_.traced == nullptr || !paths_.may_specialize()))
            return std::nullopt;
        const std::size_t depth = paths_.depth();
        try {
            std::vector<operand> given;
            for (const lowered& each : arguments) given.push_back(argument(each, given.size()));
            const scoped mode(axis_.present_.mode, mode_of(call_));
            return lowered_result(run_body(axis_.present_, callee_, given));
        } catch (const untraceable&) {
            paths_.forget_from(depth);
            return std::nullopt;
        }
    }

private:
    operand argument(const lowered& given, std::size_t index) {
        const parameter kind = callee_.parameter_at(index);
        const bool computes = callee_.traced != nullptr, looks_up = is_lookup(callee_.plan);
        if (given.is_omitted()) return {};
        if (takes_one_value(kind)) {
            const std::optional<single> one = axis_.lowering_.one_value(given);
            if (!one) throw untraceable();
            const bool is_count = looks_up ? index > 0 : !computes || kind == parameter::logical;
            return is_count ? axis_.assume_argument(callee_, one->value, kind)
                            : typed_stand_in(terms_.coerced(one->value, kind));
        }
        if (const moving_area* range = given.as<moving_area>(); range != nullptr && looks_up) return range->first;
        const operand* known = given.as<operand>();
        if (known != nullptr && known->as_cell() != nullptr) return stand_in(terms_.constant(*known->as_cell()));
        if (const single* one = given.as<single>()) {
            const operand listed = as_list(*one);
            // XLOOKUP passes on what it gives for no match.
            return listed.as_matrix() != nullptr && looks_up ? throw untraceable() : listed;
        }
        const moving_area* range = given.as<moving_area>();
        if (computes && range != nullptr && range->first.size() > most_cells_traced) throw untraceable();
        const std::optional<term_array> cells = axis_.lowering_.unrolled(given, unrolling::elementwise);
        if (!cells || (computes && cells->cells.size() > most_cells_traced)) throw untraceable();
        // So many pairs are summed exactly, which lanes cannot follow.
        if (callee_.reading == array_reading::number_pairs && cells->cells.size() > longest_ordered_window)
            throw untraceable();
        matrix values(cells->rows, cells->columns);
        std::ranges::transform(cells->cells, values.cells.begin(), [&](term value) {
            return computes || cells->is_single() ? typed_stand_in(value) : stand_in(value);
        });
        return values;
    }

    lowered lowered_result(const operand& result) {
        if (const matrix* values = result.as_matrix()) {
            term_array cells{values->rows, values->columns, {}, axis_.here_.caller.corner()};
            for (const cell each : values->cells) cells.cells.push_back(term_of(each));
            return {&call_, std::move(cells)};
        }
        if (result.as_cell() == nullptr) return lowering::of(call_, result);
        if (position_ && gives_position(callee_.plan)) return {&call_, single{terms_.call(ops::add, *position_, 1)}};
        const std::optional<area> read = position_ ? axis_.cells_.last_read : std::nullopt;
        return {&call_, single{read ? axis_.cells_.at(read->corner()) : term_of(*result.as_cell())}};
    }

    cell assume(term value) override { return paths_.assume(value); }
    cell draw() override { return stand_in(axis_.random_draw(call_, draws_++)); }

    cell find(const grid& keys, cell sought, const search_method& method) override {
        const scoped<tracer*> suspended(current, nullptr);
        const term found = position_among(keys, term_of(sought), method);
        position_ = found;
        axis_.cells_.last_read.reset();
        return gives_position(callee_.plan) ? 0 : paths_.assume(found, path_explorer::also::whole_numbers_between);
    }

    /// What is sought is a constant, or else a number.
    term position_among(const grid& given, term sought, const search_method& method) {
        const area* range = given.cells();
        const std::optional<cell> known = terms_.constant_value(sought);
        if (range != nullptr ? axis_.cells_.constant_view().is_ready(*range)
                             : std::ranges::none_of(given.to_matrix().cells, is_stand_in)) {
            if (known) return terms_.constant(find_position(axis_.present_, given, *known, method));
            const traced arguments[] = {terms_.add_call(ops::as_cell, {sought}, value_type::number), given.to_operand(),
                                        operand(static_cast<int>(method.match)),
                                        operand(static_cast<int>(method.search))};
            const std::optional<term> found =
                axis_.whole_.tables.tabulate(axis_.present_, ops::position_of_number, arguments);
            return found ? *found : throw untraceable();
        }
        const grid used = range != nullptr ? grid(axis_.here_.workbook, axis_.used_part(*range)) : given;
        if (used.size() > most_cells_traced || (known == cell() && method.finds_blank)) throw untraceable();
        std::vector<term> keys;
        for (std::size_t index = 0; index < used.size(); ++index) {
            keys.push_back(range == nullptr ? term_of(used[index]) : axis_.cells_.at((*range)[index]));
        }
        if (known == cell()) sought = terms_.constant(0);
        if (method.search >= search_mode::ascending_by_type && (!known || known->is_number() || known->is_blank())) {
            if (keys.size() > most_keys_bisected) throw untraceable();
            std::vector<std::size_t> numbers;
            for (std::size_t index = 0; index < keys.size(); ++index) {
                if (typed_stand_in(keys[index]).is_number()) numbers.push_back(index);
            }
            // Ties make the tree many times larger, and few tables have any.
            term has_ties = terms_.constant(false);
            for (std::size_t index = 1; index < keys.size(); ++index) {
                if (std::ranges::binary_search(numbers, index))
                    has_ties = terms_.call(ops::either, has_ties, terms_.call(ops::same, keys[index - 1], keys[index]));
            }
            may_walk_ = !axis_.whole_.examples.is_steady(has_ties) || paths_.assume(has_ties) == cell(true);
            return bisect(bisection{.ascends = method.search == search_mode::ascending_by_type, .end = given.size()},
                          keys, numbers, sought);
        }
        if (!method.seeks_equal(axis_.here_, known.value_or(0))) throw untraceable();
        if (known && known->is_text()) {
            sought = terms_.coerced(sought, parameter::equated);
            for (term& key : keys) key = terms_.coerced(key, parameter::equated);
        }
        term position = terms_.constant(error_code::na);
        for (std::size_t step = 0; step < keys.size(); ++step) {
            const std::size_t index = method.search == search_mode::last ? step : keys.size() - 1 - step;
            position = terms_.call(ops::if_else, terms_.call(ops::same, keys[index], sought), index, position);
        }
        return position;
    }

    /// Unfolds the search into a tree of selections. `numbers` are the positions of the keys that are numbers.
    term bisect(const bisection& state, std::span<const term> keys, std::span<const std::size_t> numbers, term sought) {
        if (state.is_over() || (state.walks() && !may_walk_))
            return terms_.constant(state.best ? cell(*state.best) : error_code::na);
        const std::size_t probed = state.probe([&](std::size_t first, std::size_t end) {
            const auto next = std::ranges::lower_bound(numbers, first);
            return next != numbers.end() ? std::min(*next, end) : end;
        });
        const auto after = [&](int order) { return bisect(state.after(probed, order), keys, numbers, sought); };
        if (probed == state.end || !std::ranges::binary_search(numbers, probed)) return after(1);
        count_step();
        const auto branch = [&](term condition, auto yes, auto no) {
            const std::optional<cell> known = terms_.constant_value(condition);
            if (known) return known->boolean() ? yes() : no();
            const term if_so = yes();
            return terms_.call(ops::if_else, condition, if_so, no());
        };
        const auto greater = [&] { return after(1); };
        const auto equal = [&] { return after(0); };
        const auto not_greater = [&] {
            return state.has_walked()
                       ? equal()
                       : branch(terms_.call(ops::same, keys[probed], sought), equal, [&] { return after(-1); });
        };
        return branch(state.ascends ? terms_.call(ops::precedes, sought, keys[probed])
                                    : terms_.call(ops::precedes, keys[probed], sought),
                      greater, not_greater);
    }

    scenario_axis& axis_;
    path_explorer& paths_;
    const expression& call_;
    const function& callee_;
    std::size_t draws_ = 0;
    bool may_walk_ = true;
    std::optional<term> position_;  ///< That a lookup found.
};

std::optional<lowered> trace_body(scenario_axis& along, const expression& call, std::span<const lowered> arguments) {
    return body_tracer(along, call).trace(arguments);
}

}  // namespace filldown

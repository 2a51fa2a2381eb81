#include "compile/term_graph.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "format/locale.hpp"
#include "functions/coercion.hpp"
#include "functions/handles.hpp"
#include "functions/interpreter.hpp"
#include "store/book.hpp"

namespace filldown {
namespace {

// The text pool's tables grow as host functions add strings, so they are looked up only when a program is cut.
constexpr std::uint64_t readings_table = ~std::uint64_t{0};
constexpr std::uint64_t folded_keys_table = readings_table - 1;

bool is_pool_table(const step& given) { return given.kind == step_kind::table && given.immediate >= folded_keys_table; }

/// The texts among numbers are mostly such as "n/a". If none reads as a number, none has to be looked up.
void skip_needless_readings(lane_program& program, const slice& readings, std::size_t rows) {
    constexpr std::size_t rows_to_repay_an_entry = 4;
    if (readings.count * rows_to_repay_an_entry > rows || types_of(readings.cells()).has(value_type::number)) return;
    for (step& each : program.steps) {
        if (each.callee != &*ops::text_as_number) continue;
        each.callee = &*ops::as_number_unless_text;
        each.operand_count = 1;
    }
}

bool is_small_exponent(cell value) {
    return value.is_number() && std::fabs(value.number()) <= 4 && 2 * value.number() == std::floor(2 * value.number());
}

}  // namespace

slice as_cells(const slice& values) {
    if (values.storage->type() == element_type::cell) return values;
    const std::span<const cell> cells = values.cells();
    const bool was_clean = static_cast<const void*>(values.storage->cells()) == values.storage->host();
    slice view{
        std::make_shared<buffer>(element_type::cell, cells.size(), const_cast<cell*>(cells.data()), values.storage), 0,
        cells.size()};
    view.storage->add_types(was_clean ? value_type::number : values.types());
    return view;
}

term_graph::term_graph(const book& source) : book_(source) {
    constexpr std::size_t usual_steps = 28;
    steps_.reserve(usual_steps);
    facts_.reserve(usual_steps);
    known_steps_.reserve(usual_steps);
}

term term_graph::add(const step& added) {
    const auto [found, is_new] = known_steps_.try_emplace(added, term{static_cast<std::uint32_t>(steps_.size())});
    if (is_new) {
        const auto is_carried = [&](std::uint32_t operand) { return facts_[operand].depends_on_carried; };
        facts_.push_back({.depends_on_carried =
                              added.kind == step_kind::carried || std::ranges::any_of(added.operands(), is_carried)});
        steps_.push_back(added);
    }
    return found->second;
}

term term_graph::literal(cell value) {
    return add({.kind = step_kind::literal, .types = value.type(), .immediate = value.bits()});
}

// Until a program is cut, a constant's step holds its bits.
term term_graph::constant(cell value) {
    if (value.is_boolean() || value.is_blank()) return literal(value);
    return add({.kind = step_kind::constant, .types = value.type(), .immediate = value.bits()});
}

std::optional<cell> term_graph::constant_value(term value) const {
    const step& found = steps_[value.index];
    if (found.kind != step_kind::constant && found.kind != step_kind::literal) return std::nullopt;
    return cell::from_bits(found.immediate);
}

term term_graph::add_call(const function& callee, std::span<const term> arguments, type_set types) {
    step added{.kind = step_kind::call,
               .types = types,
               .operand_count = static_cast<std::uint8_t>(arguments.size()),
               .callee = &callee};
    cell values[most_parameters];
    bool is_constant = true;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        added.operand_steps[index] = arguments[index].index;
        const std::optional<cell> value = constant_value(arguments[index]);
        is_constant = is_constant && value;
        values[index] = value.value_or(cell());
    }
    return is_constant ? constant(callee.scalar(values)) : add(added);
}

term term_graph::row_index() {
    return add_call(ops::from_integer, {add({.kind = step_kind::row, .types = value_type::number})},
                    value_type::number);
}

term term_graph::carried(std::uint64_t which, type_set types) {
    return add({.kind = step_kind::carried, .types = types, .immediate = which});
}

std::uint32_t term_graph::array_index(const slice& values) {
    const auto [found, is_new] =
        known_arrays_.try_emplace({values.storage.get(), values.offset, values.count}, arrays_.size());
    if (is_new) arrays_.push_back(values);
    return found->second;
}

slice term_graph::array_at(std::uint64_t index) const {
    if (index == readings_table) return book_.texts.readings(book_.settings.reading());
    return index == folded_keys_table ? book_.texts.folded_keys() : arrays_[index];
}

std::optional<std::vector<slice>> term_graph::text_sources(std::vector<std::uint32_t> terms) const {
    std::vector<slice> sources;
    absl::flat_hash_set<std::uint32_t> seen;
    while (!terms.empty()) {
        const term next{terms.back()};
        terms.pop_back();
        const step& source = steps_[next.index];
        if (!source.types.has(value_type::text) || !seen.insert(next.index).second) continue;
        if (const std::optional<slice> column = stored(next, element_type::cell)) {
            sources.push_back(*column);
        } else if (const std::optional<cell> text = constant_value(next)) {
            sources.push_back(slice::copy_of({&*text, 1}));
        } else if (source.callee == &*ops::shown || (source.callee != nullptr && source.callee->has(trait::selects))) {
            terms.insert(terms.end(), source.operands().begin(), source.operands().end());
        } else {
            return std::nullopt;
        }
    }
    return sources;
}

/// A pool may hold far more texts than the terms that a program translates can have.
slice term_graph::text_table(std::uint64_t which, std::vector<std::uint32_t> translated) const {
    constexpr std::size_t few_texts = 256;
    const auto sources = book_.texts.size() > few_texts ? text_sources(std::move(translated)) : std::nullopt;
    if (!sources) return array_at(which);
    return which == readings_table ? book_.texts.readings(book_.settings.reading(), *sources)
                                   : book_.texts.folded_keys(*sources);
}

term term_graph::load(const slice& values) {
    const std::uint32_t array = array_index(values);
    if (const foreign_cells* foreign = values.storage->foreign()) {
        const term source = load(foreign->cells.part(values.offset, values.count));
        const term shifted = add_call(ops::shift_text, {source, constant(foreign->id_shift)}, values.types());
        facts_[shifted.index].translation_of = array;
        return shifted;
    }
    const term loaded = add({.kind = step_kind::load, .types = values.types(), .immediate = array});
    switch (values.storage->type()) {
        case element_type::cell: facts_[loaded.index].stored_in = array; return loaded;
        case element_type::uint32: return add_call(ops::from_integer, {loaded}, value_type::number);
        default:
            return add_call(values.storage->nan_is_blank() ? ops::from_float_or_blank : ops::from_float, {loaded},
                            values.types());
    }
}

term term_graph::table(const slice& values) {
    return add({.kind = step_kind::table, .types = value_type::number, .immediate = array_index(values)});
}

term term_graph::gather(const slice& values, term position, term otherwise) {
    // Rows whose position is outside still read element 0, so there has to be one.
    const cell nothing;
    const bool needs_converting = values.storage->type() == element_type::float32 || values.storage->nan_is_blank();
    const slice source = values.count == 0  ? slice::copy_of({&nothing, 1})
                         : needs_converting ? as_cells(values)
                                            : values;
    const element_type type = source.storage->type();
    const function& reader = type == element_type::cell     ? *ops::gather_cell
                             : type == element_type::uint32 ? *ops::gather_integer
                                                            : *ops::gather_float;
    position = coerced(position, parameter::number);
    return add_call(reader, {table(source), constant(values.count), position, otherwise},
                    source.types() | types(otherwise) | (types(position) & value_type::error));
}

term term_graph::fetch(const slice& values, term position) {
    return add_call(ops::table_value, {table(as_cells(values)), position}, values.types());
}

term term_graph::coerced(term value, parameter kind) {
    const type_set given = types(value);
    const auto pool_table = [&](std::uint64_t which) {
        return add({.kind = step_kind::table, .types = value_type::number, .immediate = which});
    };
    if (kind == parameter::equated && given.has(value_type::text)) {
        if (const std::optional<cell> text = constant_value(value)) return constant(book_.texts.folded_key(*text));
        return add_call(ops::text_as_key, {value, pool_table(folded_keys_table)}, given);
    }
    const type_set wanted = kind == parameter::logical ? boolean_or_error : number_or_error;
    if (kind > parameter::logical || given.within(wanted)) return value;
    if (!given.has(value_type::text)) return add_call(coercion_to(kind, false), {value}, wanted);
    return add_call(coercion_to(kind, true), {value, pool_table(readings_table)}, wanted);
}

term term_graph::shown(term value) {
    if (!types(value).has(value_type::blank)) return value;
    return add_call(ops::shown, {value}, types(value).without(value_type::blank) | value_type::number);
}

/// The empty text has id 0, so it compares rightly as it is.
bool term_graph::may_all_be_text(std::span<const term> values) const {
    return std::ranges::all_of(
        values, [&](term value) { return types(value).has(value_type::text) && constant_value(value) != empty_text; });
}

type_set term_graph::result_types(const function& callee, std::span<const term> arguments) const {
    if (callee.result == result_kind::number) return number_or_error;
    if (callee.result == result_kind::boolean) return boolean_or_error;
    // A state stays as it was only where the value is skipped.
    if (callee.has(trait::folds))
        return types(arguments[1]).within(number_or_error) ? number_or_error : number_or_error | types(arguments[0]);
    type_set result = callee.has(trait::selects) ? value_type::error : number_or_error | value_type::boolean;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (callee.parameters[index] == parameter::any) result |= types(arguments[index]);
    }
    return result | callee.other_types;
}

std::optional<term> term_graph::simplified(const function& callee, std::span<const term> arguments) {
    if (callee.is(ops::error_or_zero) && !types(arguments[0]).has(value_type::error)) return constant(0);
    if (callee.is(ops::number_or_greatest) && types(arguments[0]) == value_type::number) return arguments[0];
    if (arguments.size() < 2) return std::nullopt;
    const term first = arguments[0], second = arguments[1];
    const std::optional<cell> known = constant_value(first);
    const bool are_numbers = (types(first) | types(second)).within(number_or_error);
    const bool is_skipped = (types(second) & number_or_error) == type_set();
    if (callee.is(ops::if_else) && known) return known->is_error() ? first : arguments[known->boolean() ? 1 : 2];
    if (callee.is(ops::same) && (types(first) & types(second)) == type_set()) return constant(false);
    if (callee.is(ops::product_of_numbers) && are_numbers) return call(ops::multiply, first, second);
    if (callee.is(ops::sum_step) && are_numbers) return call(ops::add, first, second);
    if (callee.is(ops::count_step) && types(second) == value_type::number) return call(ops::add, first, 1);
    if (callee.is(ops::last_step) && types(second).within(number_or_error)) return second;
    if (!callee.has(trait::folds)) return std::nullopt;
    if (is_skipped) return first;
    const bool is_a_state = types(second).within(number_or_error | value_type::blank);
    return known == cell() && is_a_state && arguments.size() == 2 ? std::optional(second) : std::nullopt;
}

term term_graph::apply(const function& callee, std::span<const term> arguments, std::optional<term> random) {
    const auto is_text = [&](term value) { return constant_value(value) && types(value) == value_type::text; };
    if (!random && std::ranges::any_of(arguments, is_text) &&
        std::ranges::all_of(arguments, [&](term value) { return constant_value(value).has_value(); })) {
        cell values[most_parameters];
        std::ranges::transform(arguments, values, [&](term value) { return *constant_value(value); });
        return constant(apply_lane(context(book_), callee, {values, arguments.size()}));
    }

    term all[most_parameters];
    const std::span prepared(all, callee.parameter_count);
    prepare_arguments(*this, callee, arguments, random.value_or(term()),
                      callee.hidden > 0 ? literal(epoch_of(book_)) : term(), all);
    if (const std::optional<term> simpler = simplified(callee, prepared)) return *simpler;
    if (orders_texts(callee) && may_all_be_text(prepared)) {
        if (const std::optional<term> order = collated(all[0], all[1]))
            return apply(callee, std::array{*order, constant(0)});
    }
    if (callee.parameters[0] == parameter::equated && may_all_be_text(prepared)) {
        if (const std::optional<term> matched = prepared.size() == 2 ? matched_on_host(all[0], all[1]) : std::nullopt) {
            all[0] = *matched;
        } else {
            for (term& argument : prepared) argument = coerced(argument, parameter::equated);
        }
    }
    if (callee.has(trait::last_shapes_kernel)) {
        const std::optional<cell> last = constant_value(prepared.back());
        if (last && is_small_exponent(*last)) prepared.back() = literal(*last);
    }
    return add_call(callee, prepared, result_types(callee, prepared));
}

std::optional<slice> term_graph::stored(term value, element_type type) const {
    if (type == element_type::uint32) {
        if (steps_[value.index].callee != &*ops::from_integer) return std::nullopt;
        const step& source = steps_[steps_[value.index].operand_steps[0]];
        return source.kind == step_kind::load ? std::optional(arrays_[source.immediate]) : std::nullopt;
    }
    const term_facts& known = facts_[value.index];
    const std::optional<std::uint32_t> array = known.stored_in ? known.stored_in : known.translation_of;
    return array ? std::optional(arrays_[*array]) : std::nullopt;
}

void term_graph::remember(term value, const slice& cells) {
    if (!constant_value(value) && !facts_[value.index].stored_in) facts_[value.index].stored_in = array_index(cells);
}

lane_program term_graph::extract(std::span<const term_output> outputs) {
    constexpr auto unplaced = ~std::uint32_t{0};
    lane_program program;
    program.steps.reserve(std::min<std::size_t>(steps_.size(), 64) + outputs.size());
    const auto bind = [&](slice values, array_use use) {
        program.arrays.push_back({std::move(values), use});
        return program.arrays.size() - 1;
    };

    // For each of the pool's tables, the terms that it is used on.
    absl::flat_hash_map<std::uint32_t, std::vector<std::uint32_t>> translated;
    // Depth first, so that few values are alive at once, however the terms were made.
    std::vector<std::uint32_t> places(steps_.size(), unplaced), waiting;
    const auto place = [&](term root) {
        for (waiting.push_back(root.index); !waiting.empty();) {
            const std::uint32_t index = waiting.back();
            step placed = steps_[index];
            if (const auto array = facts_[index].stored_in)
                placed = {
                    .kind = step_kind::load, .types = placed.types & arrays_[*array].types(), .immediate = *array};
            const auto missing =
                std::ranges::find(placed.operands(), unplaced, [&](std::uint32_t operand) { return places[operand]; });
            if (missing != placed.operands().end()) {
                waiting.push_back(*missing);
                continue;
            }
            waiting.pop_back();
            if (places[index] != unplaced) continue;
            if (placed.operand_count == 2 && is_pool_table(steps_[placed.operand_steps[1]]))
                translated[placed.operand_steps[1]].push_back(placed.operand_steps[0]);
            for (std::size_t operand = 0; operand < placed.operand_count; ++operand)
                placed.operand_steps[operand] = places[placed.operand_steps[operand]];
            if (placed.kind == step_kind::load) placed.immediate = bind(arrays_[placed.immediate], array_use::load);
            if (placed.kind == step_kind::table)
                placed.immediate = bind(is_pool_table(placed) ? slice() : arrays_[placed.immediate], array_use::gather);
            if (placed.kind == step_kind::constant) {
                program.constants.push_back(cell::from_bits(std::exchange(placed.immediate, program.constants.size())));
            }
            places[index] = static_cast<std::uint32_t>(program.steps.size());
            program.steps.push_back(placed);
        }
        return places[root.index];
    };

    for (const auto& [value, target] : outputs) {
        step stored{
            .kind = step_kind::call, .types = types(value), .operand_count = 1, .operand_steps = {place(value)}};
        if (target.storage->type() == element_type::uint32) {
            program.steps.push_back(
                {step_kind::call, value_type::number, 1, 0, &*ops::as_integer, stored.operand_steps});
            stored = {.types = value_type::number,
                      .operand_count = 1,
                      .operand_steps = {static_cast<std::uint32_t>(program.steps.size() - 1)}};
        }
        stored.kind = step_kind::store;
        stored.immediate = bind(target, array_use::store);
        program.steps.push_back(stored);
    }
    for (auto& [table, terms] : translated) {
        slice& entries = program.arrays[program.steps[places[table]].immediate].values;
        entries = text_table(steps_[table].immediate, std::move(terms));
        if (steps_[table].immediate == readings_table)
            skip_needless_readings(program, entries, outputs[0].target.count);
    }
    return program;
}

}  // namespace filldown

// Plans the lookup functions: each finds a position for every row, and gathers what stands there.
#include "compile/ranges/groups.hpp"
#include "compile/ranges/plans.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/ranges/selection.hpp"
#include "compile/ranges/some_rows.hpp"
#include "compile/ranges/windows.hpp"
#include "functions/handles.hpp"
#include "functions/ranges/finding.hpp"
#include "value/whole_number.hpp"

namespace filldown::plans {
namespace {

/// A table is laid out in one piece only for a run with at least one row to so many of its cells.
constexpr std::size_t most_cells_per_row = 256;

/// How a range's numbers stood before they were sorted.
struct number_order {
    bool ascends;
    bool has_gaps_in_ties;  ///< Whether other cells stood between equal numbers.

    std::size_t bytes_held() const { return 0; }
};

/// An argument that is the same in every row, as a number; `left_out` if the call ends before it.
std::optional<double> fixed_option(executor& work, const operation& call, std::size_t index, double left_out,
                                   double omitted) {
    if (index >= call.arguments.size()) return left_out;
    if (call.arguments[index].is_omitted()) return omitted;
    const std::optional<cell> fixed = work.fixed_cell(call.arguments[index]);
    if (!fixed || fixed->is_text() || fixed->is_error()) return std::nullopt;
    return work.here().to_number(*fixed).number();
}

std::optional<search_method> fixed_modes(executor& work, const operation& call, std::size_t index) {
    const auto match = fixed_option(work, call, index, 0, 0), search = fixed_option(work, call, index + 1, 1, 1);
    return match && search ? search_method::of_modes(*match, *search) : std::nullopt;
}

bool is_vector(const range_argument& range) {
    return range.width() == 1 || (range.height() == 1 && (range.is_fixed() || range.place().slides()));
}

/// Whether each key has a result at its own position, in every row.
bool line_up(const range_argument& keys, const range_argument& results) {
    const bool keep_size = extent::of(keys.rows()).growth == 0 && extent::of(results.rows()).growth == 0;
    return is_vector(results) && results.height() == keys.height() && results.width() == keys.width() &&
           (keep_size || results.moves_like(keys));
}

/// The cell at a position in each row's window, counting row by row.
lazy cell_at(const range_argument& range, lazy position) {
    const edge first = range.rows().first;
    if (range.width() == 1 && range.place().bottom_moves && range.awaits_scan()) {
        if (!first.is_fixed()) position = position + row_index(range.work());
        return {position.work, range.work().gather_in_scan(range.reached(), position)};
    }
    if (range.is_short()) {
        lazy found = unless_error(position, cell());
        for (std::size_t index = 0; const lazy each : range.unrolled())
            found = pick(same(position, index++), each, found);
        return found;
    }
    const slice cells = range.cells();
    return gather(cells, first.is_fixed() ? position : position + position_of(*position.work, first, cells.count));
}

std::optional<lazy> cell_at(const range_argument& table, lazy row, lazy column) {
    if (!table.is_short() &&
        table.used_rows() * table.width() > most_cells_per_row * std::max<std::size_t>(row.work->rows(), 256))
        return std::nullopt;
    return cell_at(table, row * table.width() + column);
}

/// The search of one call, whose first argument is the value sought.
class search_plan {
public:
    search_plan(executor& work, const operation& call) : work_(work), call_(call), irregular_(work, call) {}

    /// Each row's position in a vector, from 0, or an error.
    std::optional<lazy> find(const range_argument& keys, search_method method) {
        if (!is_vector(keys)) return std::nullopt;
        const lazy given = load(work_, values_of(work_, call_.arguments[0]));
        const bool zeroes_blank = !method.finds_blank && given.may_be(value_type::blank);
        const lazy sought = sought_.emplace(zeroes_blank ? pick(same(given, cell()), 0, given) : given);
        const bool heeds_case = method.match == match_mode::regular_expression;
        irregular_.add_identity(heeds_case ? sought : lookup_key(sought));
        irregular_.add_range(keys.is_fixed());
        const bool is_exact = method.match == match_mode::exact || method.match == match_mode::wildcard;
        const std::optional<lazy> position = heeds_case ? std::nullopt
                                             : is_exact && method.search <= search_mode::last
                                                 ? find_equal(keys, sought, method)
                                                 : find_in_order(keys, sought, method);
        return position ? unless_error(sought, *position) : position;
    }

    /// After `find`.
    lazy sought() const { return *sought_; }

    /// Another argument that may vary by row.
    lazy other_argument(std::size_t index) {
        const lazy value{&work_, work_.value_of(call_.arguments[index])};
        irregular_.add_identity(value);
        return value;
    }

    lazy result_at(const range_argument& results, lazy position) {
        irregular_.add_range(results.is_fixed());
        return cell_at(results, position);
    }

    std::optional<term> finish(std::optional<lazy> result) const {
        return result ? std::optional<term>(irregular_.patch(*result)) : std::nullopt;
    }

private:
    lazy find_equal(const range_argument& keys, lazy sought, search_method method) {
        if (method.match == match_mode::wildcard && may_be_special(sought)) irregular_.include(is_special_text(sought));
        const bool wants_last = method.search == search_mode::last;
        const lazy position = keys.is_short() ? compare_each(keys.unrolled(), lookup_key(sought), wants_last)
                                              : look_up(keys, lookup_key(sought).stored(), wants_last);
        if (method.finds_blank && sought.may_be(value_type::blank)) irregular_.include(same(sought, cell()));
        return position;
    }

    lazy compare_each(std::span<const lazy> cells, lazy key, bool wants_last) const {
        lazy position = constant(work_, error_code::na);
        for (std::size_t step = 0; step < cells.size(); ++step) {
            const std::size_t index = wants_last ? step : cells.size() - 1 - step;
            position = pick(same(key, lookup_key(cells[index])), index, position);
        }
        return position;
    }

    /// Where the numbers rise, or are all below what is sought, a binary search ends at the last that is not above it.
    lazy find_last_within(std::span<const lazy> cells, lazy sought) {
        lazy position = constant(work_, error_code::na), latest = constant(work_, first_key);
        lazy rises = constant(work_, true), are_below = rises;
        for (std::size_t index = 0; const lazy key : cells) {
            const lazy is_other = !is_number(key);
            position = pick(is_other | precedes(sought, key), position, index++);
            rises = rises & (is_other | precedes(latest, key));
            are_below = are_below & (is_other | precedes(key, sought));
            latest = plans::call(ops::last_step, latest, key);
        }
        irregular_.include(!(is_number(sought) & (rises | are_below)));
        return position;
    }

    lazy look_up(const range_argument& keys, const slice& wanted, bool wants_last) const {
        const window rows = keys.rows();
        if (!keys.is_fixed() && (wants_last || !rows.first.is_fixed()))
            return look_up_in_windows(keys, wanted, wants_last);
        const auto index = keys.derive<key_index>(
            wants_last ? plan_product::reversed_index : plan_product::index, keys.used_rows(), [&] {
                const slice cells = keys.cells();
                return index_of(
                    work_, transformed(work_, cells, [&](lazy value) {
                        return lookup_key(
                            wants_last
                                ? gather(cells, constant(*value.work, cells.count - 1) - row_index(*value.work), 0)
                                : value);
                    }));
            });
        const std::size_t count = index->keys.count;
        const lazy found = load(work_, probe(work_, *index, wanted));
        return pick(precedes(found, position_of(work_, rows.end, count)),
                    wants_last ? constant(work_, count - 1) - found : found, error_code::na);
    }

    lazy look_up_in_windows(const range_argument& keys, const slice& wanted, bool wants_last) const {
        const slice cells = transformed(work_, keys.cells(), &lookup_key);
        const group_members members(work_, grouping::by(work_, {work_, cells}, wanted));
        const window found = members.within(keys.rows());
        const lazy first = load(work_, *found.first.listed), end = load(work_, *found.end.listed);
        const lazy origin = gather(members.origins(), wants_last ? end - 1 : first, 0);
        return pick(same(first, end), error_code::na, origin - position_of(work_, keys.rows().first, cells.count));
    }

    /// A binary search for more than any number ends at the last of them, as in LOOKUP(2,1/(B$2:B2="a")).
    std::optional<lazy> find_last_number(const range_argument& keys) const {
        const std::optional<cell> bound = work_.fixed_cell(call_.arguments[0]);
        if (!bound || !bound->is_number()) return std::nullopt;
        const slice cells = keys.cells();
        const auto each = work_.over(cells.count);
        const lazy key = load(*each, cells);
        if (holds_anywhere(is_number(key) & !precedes(key, *bound))) return std::nullopt;
        const slice places = pick(is_number(key), row_index(*each), cell()).stored();
        const lazy last = *fold_parts(work_, fold_kind::maximum,
                                      std::array<part, 1>{windowed{places, keys.rows(), extent::of(keys.rows())}});
        return pick(is_number(last), last - position_of(work_, keys.rows().first, cells.count), error_code::na);
    }

    std::optional<lazy> find_in_order(const range_argument& keys, lazy sought, search_method method) {
        const bool is_classic = method.search == search_mode::ascending_by_type;
        if (!keys.is_fixed() && method.search <= search_mode::last) return std::nullopt;
        if (is_classic && keys.is_short() && !keys.awaits_scan()) return find_last_within(keys.unrolled(), sought);
        if (const auto last = is_classic && !keys.is_fixed() ? find_last_number(keys) : std::nullopt) return last;
        const auto sorted =
            keys.is_fixed() && (is_classic || method.search <= search_mode::last) ? keys.sorted() : nullptr;
        const number_order order =
            sorted != nullptr && is_classic ? order_of(keys, *sorted) : number_order{true, false};
        if (sorted == nullptr || !order.ascends) {
            // A computed array would be computed again for every row.
            if (keys.is_array()) return std::nullopt;
            keys.cells();
            irregular_.include(constant(work_, true));
            return constant(work_, 0);
        }
        if (sought.may_be(value_type::text) || sought.may_be(value_type::boolean) || sought.may_be(value_type::blank)) {
            irregular_.include(!(is_number(sought) | is_error(sought)));
        }
        const auto before = [&](lazy key) { return count_before(sorted->keys, key); };
        const lazy nearest = method.match == match_mode::next_larger ? before(sought) : before(successor(sought)) - 1;
        const lazy key = gather(sorted->keys, nearest);
        if (order.has_gaps_in_ties) irregular_.include(same(key, sought));
        if (is_classic) return gather(sorted->origins, nearest, error_code::na);

        if (method.match == match_mode::next_larger) irregular_.include(is_number(sought) & !is_number(key));
        const lazy place = method.search == search_mode::last ? before(successor(key)) - 1 : before(key);
        return pick(is_number(key), gather(sorted->origins, place, 0), error_code::na);
    }

    number_order order_of(const range_argument& keys, const sorted_keys& sorted) const {
        return *keys.derive<number_order>(plan_product::number_order, keys.used_rows(), [&] {
            const auto each = work_.over(sorted.keys.count);
            const lazy previous = gather(sorted.origins, row_index(*each) - 1, -1);
            const lazy key = load(*each, sorted.keys), origin = load(*each, sorted.origins);
            const lazy follows_gap = same(key, gather(sorted.keys, row_index(*each) - 1)) & !same(origin, previous + 1);
            return number_order{!holds_anywhere(is_number(key) & precedes(origin, previous)),
                                holds_anywhere(is_number(key) & follows_gap)};
        });
    }

    executor& work_;
    const operation& call_;
    irregular_rows irregular_;
    std::optional<lazy> sought_;
};

std::optional<term> table_lookup(executor& work, const operation& call, bool vertical) {
    const std::optional<range_argument> table = range_argument::of(work, call.arguments[1]);
    const std::optional<double> approximate = fixed_option(work, call, 3, 1, 0);
    if (!table || !approximate || !(vertical || table->is_fixed() || table->place().slides())) return std::nullopt;
    const auto line = [&](std::size_t index) { return vertical ? table->column(index) : table->row(index); };
    const std::size_t lines = vertical ? table->width() : table->height();

    search_plan search(work, call);
    const std::optional<lazy> position = search.find(line(0), search_method::of_match_type(*approximate != 0 ? 1 : 0));
    if (!position) return std::nullopt;
    const std::optional<double> fixed = fixed_option(work, call, 2, 0, 0);
    if (fixed && *fixed >= 1 && *fixed <= static_cast<double>(lines)) {
        return search.finish(
            search.result_at(line(static_cast<std::size_t>(*fixed + whole_number_slack) - 1), *position));
    }
    const lazy number = search.other_argument(2);
    const lazy found = unless_error(search.sought(), unless_error(number.coerced(parameter::number), *position));
    const lazy offset = unless_error(found, plans::call(ops::offset_of, number, lines));
    return search.finish(vertical ? cell_at(*table, found, offset) : cell_at(*table, offset, found));
}

std::optional<term> position_from_one(executor& work, const operation& call, std::optional<search_method> method) {
    const std::optional<range_argument> keys = method ? range_argument::of(work, call.arguments[1]) : std::nullopt;
    search_plan search(work, call);
    const std::optional<lazy> position = keys ? search.find(*keys, *method) : std::nullopt;
    return position ? search.finish(*position + 1) : std::nullopt;
}

/// Nothing if some row picks all of several lines.
std::optional<lazy> picked_offset(executor& work, const argument& given, lazy count, bool is_only_line) {
    const lazy number = lazy{&work, work.value_of(given)}.coerced(parameter::number),
               picks_all = precedes(number, 1 - whole_number_slack) & !precedes(number, -whole_number_slack);
    if (is_only_line) return call(ops::offset_of, pick(picks_all, 1, number), count);
    const operation* source = work.steps().operation_of(given);
    const bool is_position = source != nullptr && (source->chosen.run == match || source->chosen.run == x_match);
    if (!is_position && holds_anywhere(picks_all)) return std::nullopt;
    return call(ops::offset_of, number, count);
}

}  // namespace

std::optional<term> vertical_lookup(executor& work, const operation& call) { return table_lookup(work, call, true); }

std::optional<term> horizontal_lookup(executor& work, const operation& call) { return table_lookup(work, call, false); }

std::optional<term> lookup(executor& work, const operation& call) {
    const std::optional<range_argument> table = range_argument::of(work, call.arguments[1]);
    if (!table || !(table->is_fixed() || table->width() == 1 || table->is_short())) return std::nullopt;
    const bool vertical = table->height() >= table->width();
    const range_argument keys = vertical ? table->column(0) : table->row(0);
    const std::optional<range_argument> results = call.arguments.size() > 2
                                                      ? range_argument::of(work, call.arguments[2])
                                                  : vertical ? table->column(table->width() - 1)
                                                             : table->row(table->height() - 1);
    if (!results || !line_up(keys, *results)) return std::nullopt;
    search_plan search(work, call);
    const std::optional<lazy> position = search.find(keys, search_method::of_match_type(1));
    return position ? search.finish(search.result_at(*results, *position)) : std::nullopt;
}

std::optional<term> x_lookup(executor& work, const operation& call) {
    const auto keys = range_argument::of(work, call.arguments[1]),
               results = range_argument::of(work, call.arguments[2]);
    const std::optional<search_method> method = fixed_modes(work, call, 4);
    if (!keys || !results || !method || !line_up(*keys, *results)) return std::nullopt;
    search_plan search(work, call);
    const std::optional<lazy> position = search.find(*keys, *method);
    if (!position) return std::nullopt;
    const lazy found = search.result_at(*results, *position);
    if (call.arguments.size() <= 3 || call.arguments[3].is_omitted()) return search.finish(found);
    const lazy fallback = search.other_argument(3);
    return search.finish(pick(is_error(*position) & !is_error(search.sought()), fallback, found));
}

std::optional<term> match(executor& work, const operation& call) {
    const std::optional<double> type = fixed_option(work, call, 2, 1, 0);
    return type ? position_from_one(work, call, search_method::of_match_type(*type)) : std::nullopt;
}

std::optional<term> x_match(executor& work, const operation& call) {
    return position_from_one(work, call, fixed_modes(work, call, 2));
}

std::optional<term> index(executor& work, const operation& call) {
    const std::optional<range_argument> table = range_argument::of(work, call.arguments[0]);
    if (!table || call.arguments.size() > 3) return std::nullopt;
    const extent size = extent::of(table->rows());
    if (call.arguments.size() == 2 ? !is_vector(*table) : size.growth != 0) return std::nullopt;
    if (call.arguments.size() == 2) {
        const lazy count = size.in_each_row(work);
        const std::optional<lazy> offset = picked_offset(work, call.arguments[1], count, size.most(work.rows()) == 1);
        return offset ? std::optional<term>(cell_at(*table, *offset)) : std::nullopt;
    }
    const auto offset = [&](std::size_t index, std::size_t count) {
        return picked_offset(work, call.arguments[index], constant(work, count), count == 1);
    };
    const std::optional<lazy> row = offset(1, table->height());
    const std::optional<double> fixed = fixed_option(work, call, 2, 0, 0);
    if (row && fixed && *fixed >= 1 && *fixed <= static_cast<double>(table->width())) {
        return cell_at(table->column(static_cast<std::size_t>(*fixed + whole_number_slack) - 1), *row);
    }
    const std::optional<lazy> column = row ? offset(2, table->width()) : std::nullopt;
    return column ? cell_at(*table, *row, *column) : std::nullopt;
}

}  // namespace filldown::plans

#include "compile/ranges/row_criterion.hpp"

#include "compile/ranges/range_argument.hpp"
#include "compile/strategies.hpp"
#include "store/book.hpp"

namespace filldown::plans {
namespace {

/// The key of a value as `ops::as_criterion` or `ops::as_criteria_see` has it.
lazy key_by(const lane_handle<2>& rule, lazy value) {
    if (!value.may_be(value_type::text))
        return value.may_be(value_type::blank) ? call(rule, value, error_code::value) : value;
    const book& source = value.work->here().workbook;
    const slice readings = source.texts.readings(source.settings.reading_in_criteria());
    return call(rule, lookup_key(value), gather(readings, call(ops::text_id, value), error_code::value));
}

lazy criterion_key(lazy value) { return key_by(ops::as_criterion, value); }

}  // namespace

lazy cell_key(lazy value) { return key_by(ops::as_criteria_see, value); }

std::optional<row_criterion> row_criterion::of_joined(executor& work, const argument& given,
                                                      irregular_rows& irregular) {
    const std::optional<joined_criterion> joined = joined_criterion::of(work, given);
    if (!joined) return std::nullopt;
    const relation kind = joined->kind;
    const lazy operand = load(work, values_of(work, joined->value)), is_text = call(ops::is_text, operand);
    const bool may_be_text = operand.may_be(value_type::text);
    if (is_ordering(kind) && may_be_text && holds_anywhere(is_text)) return std::nullopt;

    irregular.add_identity(lookup_key(operand));
    // On its way through text, a number keeps 15 digits.
    const lazy rounded = call(ops::to_15_digits, operand);
    lazy is_regular = is_number(operand) & precedes(rounded, 1e308) & precedes(-1e308, rounded);
    if (!is_ordering(kind) && may_be_text)
        is_regular = is_regular | (is_text & !(is_special_text(operand) | same(operand, empty_text)));
    irregular.include(!is_regular);
    if (!is_ordering(kind)) return row_criterion{kind, criterion_key(rounded)};
    return row_criterion{kind, call(ops::last_shown_as, pick(is_regular, rounded, 0), side_of_bound(kind))};
}

row_criterion row_criterion::of_whole(lazy given, bool may_have_special, irregular_rows& irregular) {
    if (may_have_special) irregular.include(is_special_text(given));
    irregular.add_identity(lookup_key(given));
    return {relation::equal, criterion_key(given)};
}

lazy row_criterion::holds(lazy value) const {
    if (is_ordering(kind)) return span().holds(value);
    return kind == relation::equal ? same(cell_key(value), key) : !same(lookup_key(value), key);
}

lazy meets(lazy value, const criterion& test) {
    workspace& work = *value.work;
    if (const std::optional<cell> known = work.constant_value(value)) return constant(work, test.matches(*known));
    const cell operand = test.operand();
    if (test.is_interval() || !(is_ordering(test.kind()) || test.is_pattern() || operand.is_blank())) {
        const cell key = operand.is_text() ? work.here().workbook.texts.intern(test.text()) : operand;
        return row_criterion{test.kind(), lookup_key(constant(work, key))}.holds(value);
    }
    // No such criterion tells one number from another.
    if (work.types(value) == value_type::number) return constant(work, test.matches(0));
    const slice tested = value.stored();
    const auto matches = [&, cells = tested.cells()](std::size_t index) { return test.matches(cells[index]); };
    return load(work, computed_on_host(tested.count, value_type::boolean, matches));
}

std::optional<joined_criterion> joined_criterion::of(executor& work, const argument& given) {
    const operation* join = joined_criterion_in(work.steps(), given);
    const std::optional<cell> prefix = join != nullptr ? work.fixed_cell(join->arguments[0]) : std::nullopt;
    if (!prefix || !prefix->is_text()) return std::nullopt;
    std::string_view text = work.here().text(*prefix);
    const std::optional<relation> kind = take_relation(text);
    return kind && text.empty() ? std::optional(joined_criterion{*kind, join->arguments[1]}) : std::nullopt;
}

}  // namespace filldown::plans

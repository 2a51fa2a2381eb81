// Plans COUNTIFS and its kind. A criterion that is the same in every row masks the values; any other is a row's test.
#include <utility>

#include "compile/ranges/plans.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/ranges/row_criterion.hpp"
#include "compile/unrolled_calls.hpp"
#include "format/locale.hpp"
#include "functions/arrays/collated_order.hpp"
#include "functions/handles.hpp"
#include "support/parallel.hpp"
#include "value/collation.hpp"

namespace filldown::plans {
namespace {

/// The values, with blanks where the cells beside them fail a criterion.
slice masked(executor& work, const slice& values, const slice& cells, const criterion& test) {
    const auto each_cell = work.over(cells.count);
    return pick(meets(load(*each_cell, cells), test), load(*each_cell, values), cell()).stored();
}

/// True only if each is the same as a criterion and as a tested cell, which a blank and "TRUE" are not.
bool have_keys_of_cells(const book& source, const slice& criteria) {
    constexpr std::size_t most_texts_to_a_row = 8;
    if (criteria.types().within(value_type::number)) return true;
    return criteria.types().within(type_set(value_type::number) | value_type::text) &&
           source.texts.size() <= most_texts_to_a_row * criteria.count &&
           !types_of(source.texts.readings(source.settings.reading_in_criteria()).cells()).has(value_type::boolean);
}

bool are_mostly_orderings(const book& source, const slice& criteria) {
    const auto is_an_ordering = [&](cell given) {
        std::string_view text = given.is_text() ? source.texts.view(given) : "";
        return is_ordering(take_relation(text).value_or(relation::equal));
    };
    return 2 * static_cast<std::size_t>(std::ranges::count_if(criteria.cells(), is_an_ordering)) > criteria.count;
}

/// Criteria with orderings, read on the host.
class read_orderings {
public:
    read_orderings(const book& source, const slice& cells, const slice& criteria)
        : keys(cells), bounds_(criteria.count) {
        const std::span<const cell> given = criteria.cells();
        parallel_for(given.size(), host_grain, [&](std::size_t row, std::size_t last) {
            for (; row < last; ++row) {
                const criterion test(source, given[row]);
                const bool is_ordered =
                    is_ordering(test.kind()) && (test.operand().is_number() || test.operand().is_text());
                bounds_[row] = {test.kind(), is_ordered ? test.operand() : error_code::na, test.text()};
            }
        });
        if (std::ranges::any_of(bounds_, [](const bound& each) { return each.key.is_text(); })) collate_texts(source);
    }

    /// A row that has no span gets an error for both edges.
    key_span spans(executor& work) const {
        const auto edges = [&](bool is_high) {
            return load(work, computed_on_host(bounds_.size(), any_type,
                                               [&](std::size_t row) { return bounds_[row].edge(is_high); }));
        };
        return {edges(false), edges(true)};
    }

    slice keys;

private:
    struct bound {
        relation kind;
        cell key;
        std::string_view text;

        cell edge(bool is_high) const {
            if (key.is_error()) return key;
            if (is_high == (kind <= relation::at_most))
                return kind == relation::less || kind == relation::at_least ? key : ops::successor(key);
            // Numbers end at the blank, and texts at FALSE.
            return key.is_text() ? (is_high ? cell(false) : empty_text) : (is_high ? cell() : first_key);
        }
    };

    /// Gives the texts of the range and of the bounds ids that are in collation order.
    void collate_texts(const book& source) {
        keys = slice::copy_of(keys.cells());
        std::vector<std::string_view> texts;
        std::vector<cell*> owners;
        const auto add = [&](cell& key, std::string_view text) {
            texts.push_back(text);
            owners.push_back(&key);
        };
        for (cell& key : keys.edit()) {
            if (key.is_text()) add(key, source.texts.view(key));
        }
        for (bound& each : bounds_) {
            if (each.key.is_text()) add(each.key, each.text);
        }
        std::uint32_t id = 0;
        std::string_view previous;
        for (const std::uint32_t place : collated_order(texts, *source.settings.locale)) {
            if (!equal_ignoring_case(std::exchange(previous, texts[place]), texts[place])) ++id;
            *owners[place] = cell::from_text_id(id);
        }
    }

    std::vector<bound> bounds_;
};

std::optional<criterion> fixed_criterion(executor& work, const argument& given) {
    const std::optional<cell> fixed = work.fixed_cell(given);
    return fixed ? std::optional(criterion(work.here().workbook, *fixed)) : std::nullopt;
}

const argument& folded_argument(const operation& call) {
    const std::size_t end = form_of(call.callee()).end_of_pairs(call.arguments.size());
    return call.arguments[end < call.arguments.size() && !call.arguments[end].is_omitted() ? end : 0];
}

struct tested_range {
    range_argument range;
    const argument& given;
    std::optional<criterion> fixed;
};

class conditional_plan {
public:
    conditional_plan(executor& work, const operation& call)
        : work_(work), call_(call), form_(form_of(call.callee())), irregular_(work, call) {}

    std::optional<term> plan() {
        if (!find_ranges()) return std::nullopt;
        tests_.rows = folded_->rows();
        tests_.reads =
            folded_->is_fixed() ? extent{static_cast<std::int64_t>(rows_ * folded_->width())} : extent::of(tests_.rows);
        irregular_.add_range(folded_->is_fixed());
        slice values =
            form_.kind.fold ? cells_of(*folded_) : constant(*work_.over(rows_ * folded_->width()), 1).stored();
        for (const tested_range& each : tested_) {
            if (each.fixed) values = masked(work_, values, cells_of(each.range), *each.fixed);
            if (!each.fixed) add_test(each);
        }
        const std::optional<lazy> result = aggregate_selected(work_, form_.kind, values, tests_);
        if (!result) return std::nullopt;
        return irregular_.patch(*result);
    }

private:
    bool find_ranges() {
        const std::vector<argument>& given = call_.arguments;
        const std::size_t end = form_.end_of_pairs(given.size());
        folded_ = range_argument::of(work_, folded_argument(call_));
        if (!folded_ || (end - form_.first_pair()) % 2 != 0) return false;
        rows_ = folded_->used_rows();
        for (std::size_t index = form_.first_pair(); index < end; index += 2) {
            const std::optional<range_argument> range = range_argument::of(work_, given[index]);
            if (!range || !range->moves_like(*folded_)) return false;
            tested_.push_back({*range, given[index + 1], fixed_criterion(work_, given[index + 1])});
            rows_ = std::max(rows_, range->used_rows());
        }
        const auto may_pass_blanks = [&](const tested_range& each) {
            const std::optional<joined_criterion> joined = joined_criterion::of(work_, each.given);
            return each.fixed ? each.fixed->matches({}) : joined && joined->kind == relation::unequal;
        };
        // The blanks below the used rows matter only to a count. A row that asks for blanks is left to the lone cell.
        if (!form_.kind.fold && std::ranges::all_of(tested_, may_pass_blanks)) rows_ = folded_->rows_reached();
        return true;
    }

    /// The same slice for the same range, so that two tests of it can be told to be so.
    slice cells_of(const range_argument& range) {
        for (const auto& [known, cells] : read_) {
            if (known.is_same_as(range)) return cells;
        }
        return read_.emplace_back(range, range.cells(rows_)).second;
    }

    void add_test(const tested_range& tested) {
        const std::optional<row_criterion> joined = row_criterion::of_joined(work_, tested.given, irregular_);
        if (!joined) return add_whole(tested, values_of(work_, tested.given));
        if (joined->kind == relation::equal) return require_equal(tested.range, joined->key.stored());
        const slice cells = cells_of(tested.range);
        if (is_ordering(joined->kind)) return tests_.require_within(cells, joined->span());
        tests_.require_unequal(transformed(work_, cells, &lookup_key), joined->key);
    }

    void add_whole(const tested_range& tested, const slice& criteria) {
        const lazy given = load(work_, criteria);
        const book& source = work_.here().workbook;
        const bool has_special = may_be_special(given) && holds_anywhere(is_special_text(given));
        if (has_special && are_mostly_orderings(source, criteria)) return add_orderings(tested, criteria);
        const row_criterion plain = row_criterion::of_whole(given, has_special, irregular_);
        if (given.may_be(value_type::text) && !form_.kind.fold && rows_ < folded_->rows_reached())
            irregular_.include(same(given, empty_text));
        if (is_beside_its_range(tested) && have_keys_of_cells(source, criteria)) return require_equal(tested.range, {});
        require_equal(tested.range, plain.key.stored());
    }

    void add_orderings(const tested_range& tested, const slice& criteria) {
        const read_orderings orderings(work_.here().workbook, cells_of(tested.range), criteria);
        const key_span span = orderings.spans(work_);
        irregular_.add_identity(lookup_key(load(work_, criteria)));
        irregular_.include(is_error(span.low));
        tests_.require_within(orderings.keys, span);
    }

    /// Whether the rows' criteria are the range's own cells, as in COUNTIF($A$2:$A$9,A2) beside them.
    bool is_beside_its_range(const tested_range& tested) const {
        const std::optional<moving_area> given = tested.range.is_array() ? std::nullopt : work_.range_of(tested.given);
        return given && given->slides() && given->first == area::of(tested.range.place().first.corner()) &&
               tested.range.width() == 1 && rows_ == work_.rows();
    }

    /// Without `wanted`, each row asks for the key beside it.
    void require_equal(const range_argument& range, const std::optional<slice>& wanted) {
        const auto groups = range.derive<grouped_keys>(plan_product::groups, rows_, [&] {
            return grouped_keys(work_, transformed(work_, cells_of(range), &cell_key));
        });
        tests_.require_equal(work_, *groups, wanted.value_or(groups->keys));
    }

    executor& work_;
    const operation& call_;
    const conditional_form& form_;
    irregular_rows irregular_;
    std::optional<range_argument> folded_;
    std::vector<tested_range> tested_;
    std::vector<std::pair<range_argument, slice>> read_;
    std::size_t rows_ = 0;
    selection tests_;
};

}  // namespace

std::optional<term> conditional_call(executor& work, const operation& call) {
    return conditional_plan(work, call).plan();
}

std::optional<term> unrolled_conditional(executor& work, const operation& call) {
    const conditional_form& form = form_of(call.callee());
    irregular_rows irregular(work, call);
    irregular.add_range(false);
    std::vector<lazy> values = range_argument::of(work, folded_argument(call))->unrolled();
    if (!form.kind.fold) std::ranges::fill(values, constant(work, 1));
    for (std::size_t index = form.first_pair(); index < form.end_of_pairs(call.arguments.size()); index += 2) {
        const argument& given = call.arguments[index + 1];
        const std::optional<criterion> fixed = fixed_criterion(work, given);
        std::optional<row_criterion> varying = fixed ? std::nullopt : row_criterion::of_joined(work, given, irregular);
        if (!fixed && !varying) {
            const lazy whole = load(work, values_of(work, given));
            varying = row_criterion::of_whole(whole, may_be_special(whole), irregular);
        }
        for (auto value = values.begin();
             const lazy tested : range_argument::of(work, call.arguments[index])->unrolled()) {
            *value = pick(fixed ? meets(tested, *fixed) : varying->holds(tested), *value, cell());
            ++value;
        }
    }
    return irregular.patch(*aggregate_parts(work, form.kind, {values.begin(), values.end()}));
}

std::optional<term> count_blank(executor& work, const operation& call) {
    const std::optional<range_argument> range = range_argument::of(work, call.arguments[0]);
    if (!range) return std::nullopt;
    const auto one_if_filled = [](lazy value) {
        return constant(*value.work, 1) - lazy{value.work, one_if_empty(*value.work, value)};
    };
    const slice filled = transformed(work, range->cells(), one_if_filled, element_type::uint32);
    const extent size = extent::of(range->rows());
    return size.in_each_row(work) - total_within(work, filled, range->rows());
}

}  // namespace filldown::plans

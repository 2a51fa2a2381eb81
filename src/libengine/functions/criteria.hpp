// The criteria of COUNTIF, SUMIFS and the database functions: 5, "pear", ">=10", "<>", "a*".
#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "functions/aggregate.hpp"
#include "functions/ranges/range_indexes.hpp"
#include "value/wildcard.hpp"

namespace filldown {

namespace ops {
/// Whether a value meets a criterion.
inline constinit function_handle meets_criterion;
}  // namespace ops

enum class relation : std::uint8_t { equal, unequal, less, at_most, greater, at_least };

constexpr bool is_ordering(relation kind) { return kind >= relation::less; }

/// The text "5" meets "=5", but it meets "<>5" too.
constexpr key_rule rule_for(relation kind) { return kind == relation::equal ? key_rule::criterion : key_rule::lookup; }

/// An ordering sees numbers to 15 digits, so its bound moves up (1) or down (-1) past those that show as it does.
constexpr int side_of_bound(relation kind) { return kind == relation::at_most || kind == relation::greater ? 1 : -1; }

/// Takes a leading "=", "<>", "<", "<=", ">" or ">=" off a text.
std::optional<relation> take_relation(std::string_view& text);

/// The building block of that name, for a text.
cell as_criteria_see(const book& source, cell text);

/// What a text without an operator matches.
enum class bare_text : std::uint8_t {
    whole,
    beginning,  ///< As in the criteria of a database.
};

/// Any thread may use one. It refers to the book's texts.
class criterion {
public:
    /// A blank stands for 0.
    criterion(const book& source, cell given, bare_text rule = bare_text::whole);

    bool matches(cell value) const {
        if (!is_ordering(kind_) && !value.is_text()) return (value == operand_) == (kind_ == relation::equal);
        if (!is_interval()) return matches_otherwise(value);
        // No branch, and every tag is a NaN.
        return static_cast<int>(value.number() >= least_) & static_cast<int>(value.number() < beyond_);
    }
    /// Whether it orders numbers, and so takes those from `least` up to but without `beyond`.
    bool is_interval() const { return is_ordering(kind_) && operand_.is_number(); }
    double least() const { return least_; }
    double beyond() const { return beyond_; }

    relation kind() const { return kind_; }
    /// What cells are compared with. For any text it is the empty text, and for nothing at all a blank.
    cell operand() const { return operand_; }
    std::string_view text() const { return text_; }
    bool is_pattern() const { return pattern_.has_value(); }
    std::string pattern() const { return std::string(text_) + (is_beginning_ ? "*" : ""); }

private:
    bool matches_otherwise(cell value) const;
    bool equals_text(cell value) const;

    const book* source_;
    relation kind_ = relation::equal;
    cell operand_;
    double least_ = -HUGE_VAL, beyond_ = HUGE_VAL;
    std::string_view text_;
    bool takes_empty_text_ = false, is_beginning_ = false;
    std::optional<wildcard_pattern> pattern_;
};

struct condition {
    grid cells;
    criterion test;
};

// All the grids have one shape, and there is at least one condition.
std::size_t count_matching(const context& here, std::span<const condition> conditions);
/// In order, for grids of one column.
std::vector<std::uint32_t> positions_matching(const context& here, std::span<const condition> conditions);
/// Parts of the range `values` that hold all its matching cells, and few others.
std::vector<area> parts_matching(const context& here, const grid& values, std::span<const condition> conditions);
/// For any aggregate but a spread.
cell aggregate_matching(const context& here, const aggregate& kind, const grid& values,
                        std::span<const condition> conditions);

/// Where a call of COUNTIFS or its kind has its arguments. It is the `user_data` of the function's row.
struct conditional_form {
    enum class layout : std::uint8_t { pairs_only, values_first, values_last };

    const aggregate& kind;
    layout arguments;

    /// Of the pairs of a range and its criterion.
    std::size_t first_pair() const { return arguments == layout::values_first ? 1 : 0; }
    std::size_t end_of_pairs(std::size_t count) const { return arguments == layout::values_last ? 2 : count; }
};

inline const conditional_form& form_of(const function& callee) {
    return *static_cast<const conditional_form*>(callee.user_data);
}

}  // namespace filldown

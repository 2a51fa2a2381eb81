// The criteria of COUNTIFS and its kind as terms: each row's own, or one that is the same in all rows.
#pragma once

#include "compile/ranges/selection.hpp"
#include "compile/ranges/some_rows.hpp"

namespace filldown::plans {

/// The key under which a criterion of equality finds a cell.
lazy cell_key(lazy value);

/// A relation to a key. The rows whose criterion is something else, such as a pattern, are added to `irregular`.
struct row_criterion {
    /// Nothing unless it is a `joined_criterion`, and one that puts no texts in order.
    static std::optional<row_criterion> of_joined(executor& work, const argument& given, irregular_rows& irregular);
    /// Takes it for an equality. Special texts are looked for only if it `may_have_special` ones.
    static row_criterion of_whole(lazy given, bool may_have_special, irregular_rows& irregular);

    /// For an ordering.
    key_span span() const { return key_span::of(kind, key, first_key, cell()); }
    lazy holds(lazy value) const;

    relation kind;
    lazy key;
};

lazy meets(lazy value, const criterion& test);

/// A criterion spelt as an operator joined to a value, as in ">="&A2.
struct joined_criterion {
    static std::optional<joined_criterion> of(executor& work, const argument& given);

    relation kind;
    const argument& value;
};

}  // namespace filldown::plans

// Sorts records into the groups and totals that GROUPBY lists down its side, and PIVOTBY along its top too.
#pragma once

#include "functions/arrays/lines.hpp"
#include "functions/context.hpp"

namespace filldown {

struct record_group {
    std::size_t depth;   ///< How many leading fields its records share: all, or fewer in a total.
    std::size_t parent;  ///< The group that it is part of. The grand total is its own.
    line_list records;   ///< In their first order.
};

struct outline_options {
    std::int64_t total_depth = 1;  ///< How many levels of totals are shown: below their groups, or above if negative.
    /// Columns, counting from 1 through the fields and on through the values; negative for descending.
    std::vector<std::int64_t> sort_order;
    bool is_flat = false;  ///< The fields are sorted as one table, not as a hierarchy.
};

class group_outline {
public:
    /// Gives the value of one value column over some records, to sort by.
    using summary = function_ref<cell(const line_list& records, std::size_t column)>;

    group_outline(const context& here, const matrix& fields, line_list records, const outline_options& options,
                  summary summarise);

    std::vector<record_group> groups;  ///< The grand total is first.
    std::vector<std::size_t> shown;    ///< Of `groups`, in order.

private:
    class builder;
};

}  // namespace filldown

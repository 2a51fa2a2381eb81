// What a public `column` holds, and how it enters a job.
#pragma once

#include "filldown/column.hpp"
#include "value/buffer.hpp"
#include "value/text_pool.hpp"

namespace filldown {

class dispatcher;

struct column::contents {
    slice values;
    /// Null if there is no text.
    std::shared_ptr<const text_pool> texts;

    /// The values as they are now, for `cells()`: a caller's array may have changed.
    slice as_cells() const;
    /// The types that are there, and no others.
    type_set exact_types() const;
    struct text_ids {
        /// Each text that the column has, mostly once. The pool may hold much else.
        std::vector<cell> distinct;
        /// Further ids, as each thread that read the column gave its own, with the first id of the same text.
        std::vector<std::pair<cell, cell>> repeated;
    };
    const text_ids& texts_used() const;

private:
    mutable std::once_flag found_texts_;
    mutable text_ids texts_used_;
};

/// The column's values, with their texts moved into `pool`. Numbers are not copied.
slice import_column(const column& given, text_pool& pool, dispatcher& engines);

/// Throws usage_failure if there are no columns, or if their lengths differ.
std::size_t rows_of(const table& columns);
void check_rows(std::string_view name, const column& values, std::size_t rows);
std::vector<std::string> names_of(const table& columns);
/// The table must outlive it.
lazy_table borrow(const table& columns);

/// For a column that has none.
const text_pool& no_texts();

/// As `column::copy_numbers` writes it.
double plain_number(cell value);

/// `texts` is kept only if the cells have any.
column make_column(slice values, std::shared_ptr<const text_pool> texts = {});

}  // namespace filldown

// Settles a column's decimal mark and order of dates from the clues in its fields, and holds later rows to them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "io/csv/field_value.hpp"
#include "support/function_ref.hpp"

namespace filldown::csv {

/// The first field that gave a clue.
struct witness {
    std::string text;
    std::size_t line;
};

struct witnesses : std::array<std::optional<witness>, clue_count> {
    std::optional<witness>& of(clue shown) { return (*this)[static_cast<std::size_t>(shown)]; }
    const std::optional<witness>& of(clue shown) const { return (*this)[static_cast<std::size_t>(shown)]; }
};

class column_spelling {
public:
    column_spelling(std::string file, std::string column, char separator, const read_options& options);

    /// The clues of the rows so far, for the reader to add to.
    witnesses seen;

    decimal_mark mark() const { return mark_; }
    date_order order() const { return order_; }
    /// Whether an option rules out a field that shows this, which is then text.
    bool rules_out(clue shown) const { return (ruled_out_ >> static_cast<unsigned>(shown) & 1) != 0; }

    /// Whether some field can be read in two ways, and the column has yet to show which.
    bool is_in_doubt() const;
    /// Decides what the rows so far need decided, for good. `table` gives the clues of every column's first rows, for
    /// a column that does not speak for itself. Throws failure if clues conflict, or if nothing settles an ambiguity.
    void settle(function_ref<const witnesses&()> table);

    /// For a column with numbers. Says so, once, if text that looks like a number stands among them, where a sum would
    /// skip it in silence, or if times were moved to UTC.
    void note_guesses();

private:
    void settle_mark(function_ref<const witnesses&()> table);
    void settle_order(function_ref<const witnesses&()> table);
    void refuse_conflict(clue one, clue other, std::string_view subject, std::string_view option) const;
    std::string about(const witness& field) const;

    std::string file_, column_;
    char separator_;
    const read_options& options_;
    decimal_mark mark_;
    date_order order_;
    unsigned ruled_out_ = 0;
    bool noted_comma_ = false, noted_zone_ = false, noted_almost_numbers_ = false;
};

}  // namespace filldown::csv

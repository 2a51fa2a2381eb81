// A CSV or TSV file as a table, read as people save it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/csv/column_spelling.hpp"
#include "io/csv/record_reader.hpp"
#include "io/table.hpp"

namespace filldown::csv {

class source final : public table_source {
public:
    /// A piece of the rows that were read last.
    struct placed_piece {
        const record_piece* records;
        std::size_t first_row, first_line;
    };

    /// "-" is standard input. Reads as far as the header.
    source(const std::string& path, read_options options);

    std::span<const std::string> header() const override { return reader_.layout().header; }
    table_rows read_rows(const row_request& request) override;

    const csv::layout& layout() const { return reader_.layout(); }
    /// The rows that were read last, as typed.
    std::span<const placed_piece> pieces() const { return pieces_; }
    /// What a field says, without its quotes or the space after a separator. It may point into `scratch`.
    std::string_view text_of(std::string_view field, std::string& scratch) const {
        if (field.empty() || (field.front() != '"' && field.front() != ' ')) return field;
        if (layout().spaced && field.front() == ' ') field.remove_prefix(1);
        return unquote(field, scratch);
    }
    /// The decimal mark of the file's numbers, going by its first rows. It needs rows to have been read.
    decimal_mark usual_mark() const;

private:
    struct conversion;

    std::size_t read_batches(std::size_t about_rows);
    void convert(std::span<conversion> columns, text_pool& texts);
    void convert_piece(conversion& column, std::size_t piece, text_pool::writer& writer, const text_pool& texts) const;
    void gather_clues(const conversion& column);
    bool settle(conversion& column);
    void look_ahead(const row_request& request);
    witness witness_at(const placed_piece& piece, std::size_t row, std::size_t column) const;
    const witnesses& table_clues() const;

    const read_options options_;
    record_reader reader_;
    std::vector<column_spelling> spellings_;
    std::vector<bool> is_text_;
    std::vector<record_batch> batches_;
    std::vector<placed_piece> pieces_;
    mutable std::optional<witnesses> table_clues_;
};

}  // namespace filldown::csv

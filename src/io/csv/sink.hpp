// Writes tables and cells as CSV or TSV, in parallel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formula/address.hpp"
#include "io/csv/options.hpp"
#include "io/output_file.hpp"
#include "io/table.hpp"

namespace filldown {
class book;
}

namespace filldown::csv {

class source;

class sink final : public table_sink {
public:
    /// If `typed` is not null, its fields are the first columns and pass through as they were typed; and where both
    /// files have semicolons, new numbers get its decimal mark.
    sink(const std::string& path, std::vector<std::string> header, const write_options& options, const source* typed);

    std::size_t copied_columns() const override;
    void write_rows(const table_rows& rows, const text_pool& texts) override;
    void commit() override;

private:
    /// It waits for the first rows, so that a job that fails at once prints nothing.
    void write_header();

    output_file file_;
    std::vector<std::string> header_;
    write_options options_;
    const source* typed_;
    bool started_ = false;
};

/// A line for each row of the cells, with no header.
void write_cells(output_file& file, const book& workbook, const area& cells, const write_options& options);

}  // namespace filldown::csv

// filldown recalc
#include <fmt/core.h>

#include <optional>

#include "cli/open_workbook.hpp"
#include "cli/table_files.hpp"
#include "io/csv/sink.hpp"

namespace filldown::cli {
namespace {

constexpr std::size_t most_cells_printed = 1 << 30;

/// Whole columns and whole rows end where the sheet's cells do.
area without_empty_end(area wanted, const sheet& source) {
    std::int32_t end_row = 1;
    for (const column_store& column : source.columns) end_row = std::max(end_row, column.end_row());
    if (wanted.rows() == excel_rows) wanted.last_row = end_row - 1;
    if (wanted.columns() == excel_columns)
        wanted.last_column = std::max(1, static_cast<std::int32_t>(source.columns.size())) - 1;
    return wanted;
}

void print_cells(invocation& call, const open_workbook& opened) {
    std::vector<area> wanted;
    for (const std::string& place : call.given.values("get")) {
        const area cells = opened.find_cells("--get", place);
        wanted.push_back(without_empty_end(cells, opened.cells.sheets[cells.sheet]));
        if (wanted.back().rows() * wanted.back().columns() > most_cells_printed)
            throw usage_failure(fmt::format("--get \"{}\" is more than {} cells", place, most_cells_printed));
    }
    if (wanted.empty() || call.explaining()) return;
    output_file output("-");
    for (const area& cells : wanted) csv::write_cells(output, opened.cells, cells, csv_writing(call));
    output.commit();
}

exit_status recalculate(invocation& call) {
    const auto path = call.given.value("output");
    if (!path && !call.given.has("get") && !call.explaining())
        throw usage_failure("recalc needs -o OUTPUT, --get CELLS, or both");
    if (path == "-" && call.given.has("get")) throw usage_failure("-o - and --get cannot both use standard output");
    std::optional<output_file> output;
    if (path && !call.explaining()) output.emplace(*path);

    std::optional<progress_bar> progress(std::in_place);
    open_workbook& opened = open_workbook::open(call, *progress);
    if (path) opened.file.check_output(*path);
    const exit_status status = opened.recalculate();
    progress.reset();
    call.timed(phase::write, [&] {
        print_cells(call, opened);
        if (!output) return;
        progress.emplace().show("writing");
        opened.file.save(*output, opened.cells, opened.formulas);
    });
    return status;
}

const command_entry entry({
    .name = "recalc",
    .synopsis = "BOOK.xlsx [--set 'Sheet!A1=VALUE']... [--get 'Sheet!A1:B9']... [-o OUT.xlsx]",
    .summary = "Recalculate a workbook, and save it or print some of its cells",
    .details = R"(Only values and edited cells change in the saved file, and -o may name the input. A cell may also be
given by a defined name, and without its sheet it is on the first. The exit status is 3 if some cells
could not be computed; they are named on standard error.

Examples:
  filldown recalc model.xlsx -o model.xlsx
  filldown recalc model.xlsx --set 'Inputs!B2=4.5%' --set 'Inputs!B3==B2/12' --get 'Summary!A1:C9'
)",
    .least_operands = 1,
    .most_operands = 1,
    .options = {{"get", "CELLS", "print these cells as CSV; B2# is all that B2 spills", true},
                {"output,o", "OUT.xlsx", "where to save the workbook"}},
    .shared_options = {workbook_options(), csv_writing_options()},
    .explainable = true,
    .run = recalculate,
});

}  // namespace
}  // namespace filldown::cli

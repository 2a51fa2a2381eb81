// filldown check
#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "cli/open_workbook.hpp"
#include "io/xlsx/area_sweep.hpp"
#include "io/xlsx/origin.hpp"

namespace filldown::cli {
namespace {

constexpr double usual_tolerance = 1e-9;
/// A result that should be 0 often is not quite. Below this size, the tolerance no longer shrinks with the value.
constexpr double small_value = 1e-3;

double tolerance_option(const arguments& given) {
    const auto typed = given.value("tolerance");
    if (!typed) return usual_tolerance;
    double tolerance = -1;
    const char* const end = typed->data() + typed->size();
    if (std::from_chars(typed->data(), end, tolerance).ptr != end || !(tolerance >= 0 && tolerance < 1))
        throw usage_failure(fmt::format("--tolerance takes a number from 0 up to 1, such as 1e-12, not '{}'", *typed));
    return tolerance;
}

sheet copy_of_values(const sheet& source) {
    sheet copy;
    for (const column_store& column : source.columns) {
        column_store& copied = copy.columns.emplace_back();
        for (const auto& segment : column.segments())
            copied.adopt(segment.first_row, slice::copy_of(segment.cells.cells()));
    }
    return copy;
}

class comparison {
public:
    comparison(const open_workbook& opened, double tolerance) : opened_(opened), tolerance_(tolerance) {
        for (const sheet& each : opened.cells.sheets) stored_.push_back(copy_of_values(each));
    }

    /// Prints a line for each cell that differs, row by row.
    void compare_sheet(std::int32_t sheet) {
        std::vector<area> computed = opened_.formulas.computed_cells(sheet);
        for (const area& spill : opened_.file.origin().sheets[sheet].spills) computed.push_back(spill);
        computed = xlsx::sorted_by_row(std::move(computed));
        xlsx::area_sweep sweep(computed);
        for (std::int32_t row = sweep.next_row(0); row != xlsx::area_sweep::no_row; row = sweep.next_row(row + 1)) {
            for (const xlsx::column_span& span : sweep.columns_in(row)) {
                for (std::int32_t column = span.first; column <= span.last; ++column) compare({sheet, row, column});
            }
        }
        print(std::exchange(lines_, {}));
    }

    std::size_t compared = 0, differing = 0;

private:
    void compare(address at) {
        constexpr std::size_t most_held = 1 << 16;
        const column_store* column = stored_[at.sheet].find_column(at.column);
        const cell stored = column != nullptr ? column->get(at.row) : cell(), computed = opened_.cells.get(at);
        ++compared;
        if (agree(stored, computed)) return;
        ++differing;
        const std::string formula = opened_.formula_in(at);
        lines_ += fmt::format("{}: stored {}, computed {}{}{}\n", opened_.cells.describe(area::of(at)), shown(stored),
                              shown(computed), formula.empty() ? "" : "  ", on_one_line(formula));
        if (lines_.size() > most_held) print(std::exchange(lines_, {}));
    }

    bool agree(cell stored, cell computed) const {
        if (stored.is_text() && computed.is_text())
            return opened_.cells.texts.view(stored) == opened_.cells.texts.view(computed);
        if (!stored.is_number() || !computed.is_number()) return stored == computed;
        return std::abs(stored.number() - computed.number()) <=
               tolerance_ * std::max(std::abs(stored.number()), small_value);
    }

    std::string shown(cell content) const {
        if (content.is_blank()) return "nothing";
        const std::string text = to_string(to_value(content, opened_.cells.texts));
        return content.is_text() ? '"' + on_one_line(text) + '"' : text;
    }

    /// Control characters are spelt out, so that a file's text cannot drive the terminal either.
    static std::string on_one_line(std::string_view text) {
        std::string line;
        for (const unsigned char letter : text) {
            if (letter >= ' ')
                line += static_cast<char>(letter);
            else
                line += letter == '\n' ? "\\n" : fmt::format("\\x{:02X}", letter);
        }
        return line;
    }

    const open_workbook& opened_;
    const double tolerance_;
    std::vector<sheet> stored_;
    std::string lines_;
};

exit_status check_workbook(invocation& call) {
    const double tolerance = tolerance_option(call.given);
    std::optional<progress_bar> progress(std::in_place);
    open_workbook& opened = open_workbook::open(call, *progress);
    comparison values(opened, tolerance);
    const exit_status status = opened.recalculate();
    progress.reset();
    call.timed(phase::write, [&] {
        for (std::size_t sheet = 0; sheet < opened.cells.sheets.size(); ++sheet)
            values.compare_sheet(static_cast<std::int32_t>(sheet));
    });
    note(fmt::format("{} of {} computed cells {} from the stored value", values.differing, values.compared,
                     values.differing == 1 ? "differs" : "differ"));
    return values.differing > 0 ? exit_status::look_at_it : status;
}

const command_entry entry({
    .name = "check",
    .synopsis = "BOOK.xlsx",
    .summary = "Recalculate a workbook, and list the cells whose stored value differs",
    .details = R"(The file is not changed. The exit status is 3 if a cell differs or could not be computed. Cells that
depend on RAND differ by nature, and so do those that depend on the clock, unless --now sets it back.

Examples:
  filldown check model.xlsx
  filldown check model.xlsx --set 'Inputs!B2=0.05'    # lists what this edit would change
)",
    .least_operands = 1,
    .most_operands = 1,
    .options = {{"tolerance", "FRACTION", "how far numbers may differ, as a part of the stored one (1e-9)"}},
    .shared_options = {workbook_options()},
    .run = check_workbook,
});

}  // namespace
}  // namespace filldown::cli

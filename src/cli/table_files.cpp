#include "cli/table_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/open_workbook.hpp"
#include "formula/address.hpp"
#include "io/csv/sink.hpp"
#include "io/csv/source.hpp"
#include "io/xlsx/sinks.hpp"
#include "io/xlsx/source.hpp"
#include "io/xlsx/xlsx.hpp"
#include "value/collation.hpp"

namespace filldown::cli {
namespace {

bool has_extension(std::string_view path, std::initializer_list<std::string_view> extensions) {
    const std::size_t point = path.rfind('.');
    return point != path.npos && std::ranges::any_of(extensions, [&](std::string_view extension) {
               return equal_ignoring_case(path.substr(point + 1), extension);
           });
}

bool is_tsv(std::string_view path) { return has_extension(path, {"tsv", "tab"}); }

void refuse_other_formats(const std::string& path) {
    if (has_extension(path, {"xls", "xlsb", "ods", "numbers", "parquet", "arrow", "feather", "json", "jsonl", "xml",
                             "html", "pdf", "zip", "gz", "bz2", "xz", "zst"})) {
        throw usage_failure(fmt::format("{}: a table cannot be in this format; use .csv, .tsv or .xlsx", path));
    }
}

std::optional<char> separator_option(const arguments& given, std::string_view name) {
    const std::optional<std::string> typed = given.value(name);
    if (!typed) return std::nullopt;
    if (typed == "tab" || typed == "\\t") return '\t';
    constexpr std::string_view usable = ",;|\t :~^";
    if (typed->size() == 1 && usable.find(typed->front()) != usable.npos) return typed->front();
    throw usage_failure(fmt::format("--{} takes tab, a space, or one of , ; | : ~ ^, not '{}'", name, *typed));
}

csv::read_options csv_reading(const arguments& given, table_role role) {
    csv::read_options options{.encoding = given.value("encoding").value_or(""),
                              .text_columns = {given.values("text").begin(), given.values("text").end()},
                              .drop_extra_fields = given.has("drop-extra-fields"),
                              .on_note = note};
    if (const auto mark = given.choice("decimal", {"point", "comma"})) options.mark = csv::decimal_mark(*mark);
    if (const auto order = given.choice("dates", {"mdy", "dmy"})) options.order = date_order(*order);
    if (role == table_role::main) {
        options.separator = separator_option(given, "separator");
        options.header_line = given.number("header-row", 0, excel_rows);
        options.subheader_rows = given.number("subheader-rows", 0, 100);
        options.footer_rows = given.number("footer-rows", 0, excel_rows).value_or(0);
    }
    return options;
}

std::unique_ptr<table_source> open_sheet(invocation& call, const std::string& path, table_role role) {
    const csv::read_options given = csv_reading(call.given, role);
    const xlsx::table_options options{role == table_role::main ? call.given.value("sheet") : std::nullopt,
                                      given.header_line, given.subheader_rows, given.footer_rows, note};
    book_settings settings;
    call.prepare(settings);
    auto table = std::make_unique<xlsx::source>(path, options, settings, call.engine().engines());
    if (table->file.lacks_stored_values) note_problems(table->cells, table->formulas);
    return table;
}

bool typed_as_dates(const csv::source& typed, std::size_t column, std::span<const cell> values) {
    std::string scratch;
    for (const csv::source::placed_piece& piece : typed.pieces()) {
        for (std::size_t row = 0; row < piece.records->size(); ++row) {
            if (!values[piece.first_row + row].is_number()) continue;
            const std::string_view text = typed.text_of((*piece.records)[row][column], scratch);
            if (!read_date_and_time(text, {.allows_iso_separator = true}) &&
                !read_date_and_time(text, {.order = date_order::day_first}))
                return false;
        }
    }
    return true;
}

}  // namespace

option_group csv_reading_options() {
    return {"Reading CSV (each is told from the file if it is not given)",
            {{"header-row", "N", "the line that holds the header; 0 if there is none"},
             {"subheader-rows", "N", "leave out this many rows under the header, such as units"},
             {"footer-rows", "N", "leave out this many rows at the end, such as totals"},
             {"separator", "CHARACTER", "what stands between fields, such as ';' or tab"},
             {"encoding", "NAME", "such as utf-8, utf-16 or windows-1252"},
             {"decimal", "point|comma", "the decimal mark: 1,234.5 or 1.234,5"},
             {"dates", "dmy|mdy", "whether the day or the month comes first in 03/04/2026"},
             {"text", "COLUMN", "read this column as text, whatever it looks like", true},
             {"drop-extra-fields", "", "leave out fields beyond the header's last, instead of failing"}}};
}

option_group csv_writing_options() {
    return {"Writing CSV",
            {{"verbatim", "", "put no apostrophe before text that a spreadsheet would run"},
             {"output-separator", "CHARACTER", "what stands between fields, such as ',' or tab"},
             {"bom", "", "begin with a byte-order mark, which tells Excel that it is UTF-8"}}};
}

csv::write_options csv_writing(const invocation& call, char usual_separator) {
    return {.separator = separator_option(call.given, "output-separator").value_or(usual_separator),
            .verbatim = call.given.has("verbatim"),
            .byte_order_mark = call.given.has("bom")};
}

std::unique_ptr<table_source> open_table(invocation& call, const std::string& path, table_role role,
                                         progress_bar& progress) {
    if (has_workbook_extension(path) || has_extension(path, {"xls", "xlsb", "ods"})) {
        progress.show("reading");
        return open_sheet(call, path, role);
    }
    refuse_other_formats(path);
    if (role == table_role::main && call.given.has("sheet")) {
        throw usage_failure(fmt::format("--sheet is for workbooks, and {} is not one", path));
    }
    csv::read_options options = csv_reading(call.given, role);
    if (!options.separator && is_tsv(path)) options.separator = '\t';
    options.on_progress = [&progress](double fraction) { progress.show("reading", fraction); };
    return std::make_unique<csv::source>(path, std::move(options));
}

std::unique_ptr<table_sink> open_output_table(invocation& call, table_source& source,
                                              std::span<const std::string> new_columns) {
    const std::string path = call.given.value("output").value_or("-");
    refuse_other_formats(path);
    std::vector<std::string> header(source.header().begin(), source.header().end());
    header.insert(header.end(), new_columns.begin(), new_columns.end());

    const auto* typed = dynamic_cast<const csv::source*>(&source);
    auto* sheet = dynamic_cast<xlsx::source*>(&source);
    if (has_workbook_extension(path) && !call.explaining()) {
        if (sheet != nullptr) return xlsx::extending_sink(path, *sheet, new_columns);
        const auto holds_dates = [typed](std::size_t column, const slice& values) {
            return typed != nullptr && column < typed->header().size() &&
                   typed_as_dates(*typed, column, values.cells());
        };
        return xlsx::new_workbook_sink(path, header, holds_dates, call.engine().engines());
    }
    // Fields pass through with their decimal commas, so a file with semicolons keeps them.
    const char separator = is_tsv(path) ? '\t' : typed != nullptr && typed->layout().separator == ';' ? ';' : ',';
    std::unique_ptr<table_sink> plain = std::make_unique<csv::sink>(
        call.explaining() ? "/dev/null" : path, std::move(header), csv_writing(call, separator), typed);
    return sheet != nullptr ? xlsx::spelling_dates(std::move(plain), *sheet) : std::move(plain);
}

}  // namespace filldown::cli

#include "cli/table_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formula/address.hpp"
#include "io/csv/sink.hpp"
#include "io/csv/source.hpp"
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
    if (has_extension(path, {"xlsx", "xlsm", "xls", "xlsb", "ods", "numbers", "parquet", "arrow", "feather", "json",
                             "jsonl", "xml", "html", "pdf", "zip", "gz", "bz2", "xz", "zst"})) {
        throw usage_failure(fmt::format("{}: a table cannot be in this format; use .csv or .tsv", path));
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
        options.footer_rows = given.number("footer-rows", 0, excel_rows).value_or(0);
    }
    return options;
}

}  // namespace

option_group csv_reading_options() {
    return {"Reading CSV (each is told from the file if it is not given)",
            {{"header-row", "N", "the line that holds the header; 0 if there is none"},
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

std::unique_ptr<table_source> open_table(const invocation& call, const std::string& path, table_role role,
                                         progress_bar& progress) {
    refuse_other_formats(path);
    if (role == table_role::main && call.given.has("sheet")) {
        throw usage_failure(fmt::format("--sheet is for workbooks, and {} is not one", path));
    }
    csv::read_options options = csv_reading(call.given, role);
    if (!options.separator && is_tsv(path)) options.separator = '\t';
    options.on_progress = [&progress](double fraction) { progress.show("reading", fraction); };
    return std::make_unique<csv::source>(path, std::move(options));
}

std::unique_ptr<table_sink> open_output_table(const invocation& call, const table_source& source,
                                              std::span<const std::string> new_columns) {
    const std::string path = call.given.value("output").value_or("-");
    refuse_other_formats(path);
    std::vector<std::string> header(source.header().begin(), source.header().end());
    header.insert(header.end(), new_columns.begin(), new_columns.end());

    const auto* typed = dynamic_cast<const csv::source*>(&source);
    // Fields pass through with their decimal commas, so a file with semicolons keeps them.
    const char separator = is_tsv(path) ? '\t' : typed != nullptr && typed->layout().separator == ';' ? ';' : ',';
    return std::make_unique<csv::sink>(call.explaining() ? "/dev/null" : path, std::move(header),
                                       csv_writing(call, separator), typed);
}

}  // namespace filldown::cli

// Takes a block of rows one part at a time, and then copies each row's parts together into the pool.
#include "compile/joined_column.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <array>
#include <charconv>
#include <deque>
#include <numeric>

#include "compile/host_column.hpp"
#include "compile/ranges/range_argument.hpp"
#include "format/number_format.hpp"
#include "functions/handles.hpp"
#include "functions/text/building.hpp"
#include "store/book.hpp"
#include "support/parallel.hpp"

namespace filldown {
namespace {

constexpr std::size_t rows_per_piece = 2048;
constexpr std::size_t rows_per_block = repeated_rows::batch_length;

void collect_parts(const plan& planned, const operation& join, std::vector<argument>& parts) {
    for (const argument& given : join.arguments) {
        const operation* inner = planned.operation_of(given);
        inner != nullptr && inner->chosen.run == join_columns ? collect_parts(planned, *inner, parts)
                                                              : parts.push_back(given);
    }
}

struct joined_part {
    const argument* source = nullptr;  ///< Null for a column of a range.
    std::optional<number_format> format;
    /// What it is in every row; or else `cells` has its value in each.
    std::optional<std::string> text;
    slice column;
    const cell* cells = nullptr;
};

/// What TEXTJOIN puts between the parts.
struct separation {
    std::string delimiter;
    bool skips_empty = true;
};

joined_part examine(executor& work, const argument& given) {
    joined_part part{&given};
    const operation* inner = work.steps().operation_of(given);
    if (const std::optional<cell> fixed = work.fixed_cell(given)) {
        if (!fixed->is_error()) append_value(part.text.emplace(), work.here(), *fixed);
    } else if (inner != nullptr && inner->chosen.run == call_on_host && inner->callee().is(ops::text)) {
        const std::optional<cell> code = work.fixed_cell(inner->arguments[1]);
        if (code && code->is_text())
            part.format = number_format::parse_typed(work.here().text(*code), work.here().locale());
        if (part.format) part.source = inner->arguments.data();
    }
    return part;
}

/// Nothing for another number.
std::string_view write_if_whole(format::plain_room& room, double number) {
    if (std::abs(number) >= 1e15 || number != static_cast<double>(static_cast<std::int64_t>(number))) return {};
    return {room.data(), std::to_chars(room.begin(), room.end(), static_cast<std::int64_t>(number)).ptr};
}

class block_joiner {
public:
    block_joiner(const book& workbook, std::span<const joined_part> parts, const separation& between)
        : here_(workbook), writer_(workbook.texts), parts_(parts), between_(between), blocks_(parts.size()) {}

    void join(row_list rows, cell* results) {
        errors_.fill(cell());
        written_count_ = 0;
        lengths_.fill(0);
        for (std::size_t index = 0; index < parts_.size(); ++index) spell_part(parts_[index], rows, blocks_[index]);
        const std::span lengths = std::span(lengths_).first(rows.size());
        const bool goes_by_row = !between_.delimiter.empty() || std::ranges::max(lengths) > longest_text ||
                                 (written_count_ > 0 && std::ranges::any_of(errors_, &cell::is_error));
        for (std::size_t row = 0; goes_by_row && row < rows.size(); ++row)
            results[rows[row]] = errors_[row].is_error() ? errors_[row] : join_row(row);
        if (goes_by_row) return;

        char* next = writer_.take_space(std::reduce(lengths.begin(), lengths.end()));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            ends_[row] = next;
            results[rows[row]] = writer_.refer_to({next, lengths[row]});
            next += lengths[row];
        }
        for (std::size_t index = 0; index < parts_.size(); ++index)
            append_part(parts_[index], blocks_[index], rows.size());
    }

private:
    struct part_block {
        std::array<std::string_view, rows_per_block> texts;
        std::array<format::plain_room, rows_per_block> rooms;
    };

    /// A part's texts mostly have like lengths, so going down one is easier to predict than going across a row.
    void append_part(const joined_part& part, const part_block& block, std::size_t rows) {
        const std::span ends = std::span(ends_).first(rows);
        if (!part.text) {
            for (std::size_t row = 0; row < rows; ++row) ends[row] = copy_bytes(block.texts[row], ends[row]);
        } else if (part.text->size() < 4) {
            for (const char byte : *part.text) {
                for (char*& end : ends) *end++ = byte;
            }
        } else {
            for (const std::string_view text = *part.text; char*& end : ends) end = copy_bytes(text, end);
        }
    }

    /// Whether it is too long depends on its characters.
    cell join_row(std::size_t row) {
        if (lengths_[row] > longest_text_bytes) return error_code::value;
        std::string& joined = scratch_text();
        bool is_first = true;
        for (std::size_t index = 0; index < parts_.size() && !is_past_saving(joined); ++index) {
            const std::string_view text = parts_[index].text ? *parts_[index].text : blocks_[index].texts[row];
            if (text.empty() && between_.skips_empty) continue;
            if (!std::exchange(is_first, false)) joined += between_.delimiter;
            joined += text;
        }
        return here_.make_text(joined);
    }

    void spell_part(const joined_part& part, row_list rows, part_block& block) {
        if (part.text) {
            for (const std::size_t size = part.text->size(); std::size_t & length : lengths_) length += size;
            return;
        }
        const text_pool& pool = here_.workbook.texts;
        const cell* const cells = part.cells;
        const bool keeps_texts = !part.format;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const cell value = cells[rows[row]];
            const std::string_view text =
                keeps_texts && value.is_text() ? pool.view(value) : spell_other(part, value, row, block);
            block.texts[row] = text;
            lengths_[row] += text.size();
        }
    }

    std::string_view spell_other(const joined_part& part, cell value, std::size_t row, part_block& block) {
        std::string_view text;
        if (value.is_number())
            text = part.format ? part.format->write_plain(block.rooms[row], value.number())
                               : write_if_whole(block.rooms[row], value.number());
        const bool is_done = !text.empty() || errors_[row].is_error() || (value.is_blank() && !part.format);
        return is_done ? text : spell(part, value, errors_[row]);
    }

    std::string_view spell(const joined_part& part, cell value, cell& error) {
        std::string& out = written_count_ < written_.size() ? written_[written_count_] : written_.emplace_back();
        ++written_count_;
        out.clear();
        if (value.is_error()) {
            error = value;
        } else if (!part.format) {
            append_value(out, here_, value);
        } else if (!append_formatted(out, here_, value, *part.format)) {
            error = error_code::value;
        }
        return out;
    }

    context here_;
    text_pool::writer writer_;
    std::span<const joined_part> parts_;
    const separation& between_;
    std::vector<part_block> blocks_;
    std::array<std::size_t, rows_per_block> lengths_{};
    std::array<char*, rows_per_block> ends_;
    std::array<cell, rows_per_block> errors_;
    /// The block's texts that are stored nowhere else. The strings are used again, for their capacity.
    std::deque<std::string> written_;
    std::size_t written_count_ = 0;
};

term join_rows(executor& work, const operation& call, std::span<joined_part> parts, const separation& between = {}) {
    std::vector<const cell*> columns;
    for (joined_part& part : parts) {
        if (part.text) continue;
        if (part.source != nullptr) part.column = work.materialize(work.value_of(*part.source));
        part.cells = columns.emplace_back(part.column.cells().data());
    }
    const book& workbook = work.here().workbook;
    const std::size_t rows = work.rows();
    const row_filter needed = work.rows_needing(call);
    const slice column = slice::allocate(element_type::cell, rows, buffer::residence::host);
    const std::span<cell> results = column.edit();
    constexpr std::size_t most_recalled = 1 << 12;
    constexpr std::ptrdiff_t looks_to_a_join = 4;
    tbb::enumerable_thread_specific<repeated_rows> recalled(std::span<const cell* const>(columns),
                                                            std::min(rows, most_recalled), looks_to_a_join);
    parallel_for(rows, rows_per_piece, [&](std::size_t first, std::size_t last) {
        block_joiner joiner(workbook, parts, between);
        repeated_rows& repeats = recalled.local();
        std::vector<std::uint32_t> room;
        for (; first < last; first += rows_per_piece) {
            const std::size_t end = std::min(first + rows_per_piece, last);
            repeats.fill(needed.take(first, end, results.data(), room), results.data(), [&](row_list fresh) {
                joiner.join(fresh, results.data());
                return true;
            });
            column.storage->add_types(types_of(results.subspan(first, end - first)));
        }
    });
    return work.load(column);
}

}  // namespace

std::optional<term> join_columns(executor& work, const operation& call) {
    operation flat{call.source, call.run_index, call.read_mode};
    flat.branches = call.branches;
    collect_parts(work.steps(), call, flat.arguments);
    std::vector<joined_part> parts;
    for (const argument& given : flat.arguments) parts.push_back(examine(work, given));
    // With one column, a plain call does better: it recalls more rows, and shares equal results.
    if (std::ranges::count_if(parts, [](const joined_part& part) { return !part.text; }) < 2)
        return call_on_host(work, flat);
    return join_rows(work, call, parts);
}

std::optional<term> join_lists(executor& work, const operation& call) {
    std::span<const argument> lists = call.arguments;
    separation between;
    if (call.callee().is(ops::text_join)) {
        const std::optional<cell> delimiter = work.fixed_cell(lists[0]);
        const std::optional<cell> option = lists[1].is_omitted() ? cell(true) : work.fixed_cell(lists[1]);
        if (!delimiter || !option) return std::nullopt;
        const cell skips = work.here().to_boolean(*option);
        if (delimiter->is_error() || skips.is_error()) return std::nullopt;
        append_value(between.delimiter, work.here(), *delimiter);
        between.skips_empty = skips.boolean();
        lists = lists.subspan(2);
    }
    std::vector<joined_part> parts;
    for (const argument& given : lists) {
        if (given.one) {
            parts.push_back(examine(work, given));
            continue;
        }
        const std::vector<plans::lazy> cells = plans::range_argument::of(work, given)->unrolled();
        for (slice& column : work.materialize(std::vector<term>(cells.begin(), cells.end()), element_type::cell,
                                              buffer::residence::host))
            parts.push_back({.column = std::move(column)});
    }
    return join_rows(work, call, parts, between);
}

}  // namespace filldown

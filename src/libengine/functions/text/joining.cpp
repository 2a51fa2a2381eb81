// The functions that join, repeat and compare texts.
#include <vector>

#include "formula/expression.hpp"
#include "functions/handles.hpp"
#include "functions/text/building.hpp"
#include "store/book.hpp"
#include "value/whole_number.hpp"

namespace filldown {
namespace {

cell concatenate(context& here, rest parts) {
    std::string& out = scratch_text();
    std::string_view head;
    for (const operand& part : parts) {
        const cell value = part.as_cell() != nullptr ? *part.as_cell() : here.read_single(part);
        if (value.is_error()) return value;
        if (&part == parts.data() && value.is_text()) {
            head = here.text(value);
        } else {
            append_value(out, here, value);
        }
    }
    return here.extend_text(head, out);
}

/// Joins the cells of ranges, row by row, with each delimiter in turn.
class joiner {
public:
    joiner(context& here, std::vector<std::string> delimiters, bool skips_empty)
        : here_(here),
          delimiters_(std::move(delimiters)),
          skips_empty_(skips_empty || std::ranges::all_of(delimiters_, &std::string::empty)) {}

    cell join(rest parts) {
        for (const operand& part : parts) {
            if (!here_.read_each(part, [this](const grid& cells) { return add_all(cells); })) return failure_;
        }
        return here_.make_text(out_);
    }

private:
    bool add_all(const grid& cells) {
        std::size_t next = 0;
        bool sound = true;
        cells.scan([&](std::span<const cell> stretch, std::size_t first) {
            sound = add_blanks(first - next) && std::ranges::all_of(stretch, [this](cell each) { return add(each); });
            next = first + stretch.size();
            return sound;
        });
        return sound && add_blanks(cells.size() - next);
    }

    bool add_blanks(std::size_t count) {
        for (; count > 0 && !skips_empty_; --count) {
            if (!add({})) return false;
        }
        return true;
    }

    bool add(cell value) {
        if (value.is_error()) {
            failure_ = value;
            return false;
        }
        if (skips_empty_ && (value.is_blank() || value == empty_text)) return true;
        if (count_ > 0 && !delimiters_.empty()) out_ += delimiters_[(count_ - 1) % delimiters_.size()];
        ++count_;
        append_value(out_, here_, value);
        return !is_past_saving(out_);
    }

    context& here_;
    const std::vector<std::string> delimiters_;
    const bool skips_empty_;
    std::string& out_ = scratch_text();
    std::size_t count_ = 0;
    cell failure_ = error_code::value;
};

cell concat(context& here, rest parts) { return joiner(here, {}, true).join(parts); }

cell text_join(context& here, const grid& delimiter, std::optional<bool> skips_empty, rest parts) {
    std::vector<std::string> delimiters;
    if (const cell failure = read_texts(here, delimiter, delimiters); failure.is_error()) return failure;
    return joiner(here, std::move(delimiters), skips_empty.value_or(true)).join(parts);
}

cell repeat(context& here, std::string_view text, double times) {
    if (times < 0) return error_code::value;
    std::string& out = scratch_text();
    for (std::int64_t left = whole_count(times); left > 0 && !text.empty() && !is_past_saving(out); --left) out += text;
    return here.make_text(out);
}

cell with_byte_replaced(context& here, std::string_view text, std::uint8_t old_byte, std::uint8_t new_byte) {
    const auto replace = [=](std::uint64_t bytes) {
        const std::uint64_t differences = bytes ^ in_each_byte(old_byte);
        const std::uint64_t differs = ((differences & in_each_byte(0x7F)) + in_each_byte(0x7F)) | differences;
        return bytes ^ (~differs >> 7 & in_each_byte(1)) * (old_byte ^ new_byte);
    };
    return here.make_text_like(text, [&](char* out) { copy_changing(text, out, replace); });
}

cell substitute(context& here, std::string_view text, std::string_view old_text, std::string_view new_text,
                std::optional<double> given_instance) {
    const auto instance = given_instance ? std::optional(whole_number(*given_instance)) : std::nullopt;
    if (instance && *instance < 1) return error_code::value;
    if (!instance && old_text.size() == 1 && new_text.size() == 1)
        return with_byte_replaced(here, text, old_text[0], new_text[0]);
    // A text that is too long is cut short here, once it is past saving.
    thread_local std::vector<char> room(2 * longest_text_bytes);
    char* const first = room.data();
    std::size_t size = 0;
    const auto append = [&](std::string_view part) {
        size = copy_bytes(part.substr(0, 2 * longest_text_bytes - size), first + size) - first;
    };
    for (std::int64_t count = 1; !old_text.empty() && size <= longest_text_bytes; ++count) {
        const std::size_t found = find_bytes(text, old_text);
        if (found == std::string_view::npos) break;
        append(text.substr(0, found));
        append(instance.value_or(count) == count ? new_text : old_text);
        text.remove_prefix(found + old_text.size());
    }
    if (size == 0) return here.part_of_text(text);
    append(text);
    return here.make_text({first, size});
}

bool exact(std::string_view left, std::string_view right) { return left == right; }

constinit function_handle spelling;
std::uint32_t spelling_number(context& here, std::string_view text) {
    return here.workbook.texts.intern(text).text_id();
}

/// Over a range, EXACT is an equality of numbers that stand for the texts, so that rows can be grouped by it.
expression as_equality(expression given) {
    const auto may_be_range = [](const expression& each) {
        return (each.kind == expression_kind::reference && !each.target.is_single()) ||
               each.kind == expression_kind::name;
    };
    if (std::ranges::none_of(given.operands, may_be_range)) return given;
    for (expression& each : given.operands) each = expression::call(spelling, {std::move(each)});
    given.callee = &*ops::equal;
    return given;
}

/// A range gives its first cell, and an array each of its values: VLOOKUP(T(IF({1},A1:A3)),...) relies on that.
operand only_text(const grid& cells) {
    const auto text_in = [](cell value) { return value.is_text() || value.is_error() ? value : empty_text; };
    if (cells.cells() != nullptr || cells.size() == 1) return text_in(cells[0]);
    matrix texts = cells.to_matrix();
    std::ranges::transform(texts.cells, texts.cells.begin(), text_in);
    return texts;
}

/// Phonetic guides are not kept, and for a cell that has none Excel gives its text.
cell phonetic(context& here, const grid& cells) {
    if (cells.cells() == nullptr) return error_code::na;
    std::string& out = scratch_text();
    cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        for (const cell each : stretch) {
            if (each.is_text() && !is_past_saving(out)) out += here.text(each);
        }
        return !is_past_saving(out);
    });
    return here.make_text(out);
}

constexpr function joining_rows[] = {
    text_host<concatenate>("CONCATENATE", "text, ...", "Texts joined end to end.")
        .repeating({parameter::text})
        .planned_by(algorithm::join),
    text_host<concat>("CONCAT", "text, ...", "Texts and the cells of ranges, joined end to end.")
        .known_as(ops::concat)
        .reading_arrays_as(array_reading::concatenation),
    text_host<text_join>("TEXTJOIN", "delimiter, ignore_empty, text, ...",
                         "Texts and the cells of ranges, joined with a delimiter between them.")
        .known_as(ops::text_join)
        .reading_arrays_as(array_reading::delimited_join),
    text_host<repeat>("REPT", "text, number_times", "A text repeated."),
    text_host<substitute>("SUBSTITUTE", "text, old_text, new_text, [instance_num]",
                          "A text with one or every instance of a part changed for another."),
    host<exact>("EXACT", "text1, text2", "Whether two texts are the same, letter case included.")
        .rewritten_by(as_equality),
    host<only_text>("T", "value", "A value if it is text, and otherwise the empty text.")
        .typed(typing::text)
        .with(trait::takes_each_reference),
    text_host<phonetic>("PHONETIC", "reference", "The text of some cells, which stands for their phonetic guide.")
        .saved_with({.reference = 0}),
};
const function_family joining_family("Text", joining_rows);

constexpr function operators[] = {
    text_host<concatenate>("&", "text, ...", "")
        .known_as(ops::join)
        .repeating({parameter::text})
        .planned_by(algorithm::join)
        .with(trait::internal),
    host<spelling_number>("EXACT's key", "text", "").known_as(spelling).with(trait::internal),
};
const function_family operator_family("Operators", operators);

}  // namespace
}  // namespace filldown

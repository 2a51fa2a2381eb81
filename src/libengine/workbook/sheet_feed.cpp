// Notes each cell as it comes. A formula that has the key of the one above it costs no memory.
#include "workbook/sheet_feed.hpp"

#include "workbook/sheet_contents.hpp"

namespace filldown {
namespace {

template <class Element>
Element& element_at(std::vector<Element>& elements, std::int32_t index) {
    if (elements.size() <= static_cast<std::size_t>(index)) elements.resize(static_cast<std::size_t>(index) + 1);
    return elements[index];
}

template <class Element>
std::span<const Element> keep(sheet_feed::contents& feed, std::span<const Element> given) {
    if (given.empty()) return {};
    Element* kept = std::pmr::polymorphic_allocator<Element>(&feed.memory).allocate(given.size());
    std::ranges::copy(given, kept);
    return {kept, given.size()};
}

std::string_view keep(sheet_feed::contents& feed, std::string_view text) {
    return {keep<char>(feed, text).data(), text.size()};
}

const written_formula* add_formula(sheet_feed::contents& feed, address at, std::string_view text, formula_kind kind) {
    feed.key.assign(text, at, feed.target.sheets[at.sheet].row_limit);
    std::vector<formula_stretch>& column = element_at(feed.formulas, at.column);
    const written_formula* above = column.empty() ? nullptr : column.back().formula;
    const bool has_same_shape = above != nullptr && above->shape == feed.key.shape;
    const written_formula* formula = above;
    if (!has_same_shape || !std::ranges::equal(above->numbers, feed.key.numbers)) {
        formula = std::pmr::polymorphic_allocator<>(&feed.memory)
                      .new_object<written_formula>(
                          written_formula{keep(feed, text), has_same_shape ? above->shape : keep(feed, feed.key.shape),
                                          keep<double>(feed, feed.key.numbers), at});
    }
    if (formula == above && column.back().last_row + 1 == at.row && column.back().kind == kind) {
        ++column.back().last_row;
    } else {
        column.push_back({at.row, at.row, kind, 0, formula});
    }
    return formula;
}

}  // namespace

sheet_feed::sheet_feed(const book& target, std::int32_t sheet) : contents_(new contents{target, sheet}) {}
sheet_feed::sheet_feed(sheet_feed&&) noexcept = default;
sheet_feed& sheet_feed::operator=(sheet_feed&&) noexcept = default;
sheet_feed::~sheet_feed() = default;

void sheet_feed::value(std::int32_t row, std::int32_t column, cell stored) {
    element_at(contents_->values, column).set(row, stored);
}

void sheet_feed::formula(std::int32_t row, std::int32_t column, std::string_view text) {
    add_formula(*contents_, {contents_->sheet, row, column}, text, formula_kind::plain);
}

void sheet_feed::shared_formula(std::int32_t row, std::int32_t column, std::uint32_t group, std::string_view text) {
    if (!text.empty()) {
        const address at{contents_->sheet, row, column};
        contents_->groups.try_emplace(group, add_formula(*contents_, at, text, formula_kind::plain));
        return;
    }
    std::vector<formula_stretch>& stretches = element_at(contents_->formulas, column);
    if (!stretches.empty() && stretches.back().formula == nullptr && stretches.back().group == group &&
        stretches.back().last_row + 1 == row) {
        ++stretches.back().last_row;
    } else {
        stretches.push_back({row, row, formula_kind::plain, group, nullptr});
    }
}

void sheet_feed::array_formula(const area& cells, std::string_view text) {
    contents_->blocks.push_back({cells, keep(*contents_, text)});
}

void sheet_feed::dynamic_formula(const area& cells, std::string_view text) {
    add_formula(*contents_, cells.corner(), text, formula_kind::dynamic);
    if (!cells.is_single()) contents_->spills.push_back(cells);
}

void sheet_feed::data_table(const area& cells, std::optional<address> row_input, std::optional<address> column_input) {
    contents_->blocks.push_back({cells, {}, {row_input, column_input}});
}

}  // namespace filldown

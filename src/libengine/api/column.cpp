#include "filldown/column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "api/column_contents.hpp"
#include "api/text_sharer.hpp"
#include "filldown/failure.hpp"
#include "plan/execution.hpp"
#include "support/parallel.hpp"

namespace filldown {
namespace {

constexpr std::size_t rows_per_piece = 1 << 14;

slice borrowed(element_type type, const void* elements, std::size_t count) {
    return {std::make_shared<buffer>(type, count, const_cast<void*>(elements)), 0, count};
}

/// A caller's array may have changed since it was last checked for NaN, so each use gets a new buffer.
slice afresh(const slice& values) {
    if (values.storage->type() == element_type::cell) return values;
    return borrowed(values.storage->type(), values.storage->host(), values.storage->size())
        .part(values.offset, values.count);
}

cell cell_at(const slice& values, std::size_t row) {
    switch (values.storage->type()) {
        case element_type::uint32: return values.elements<std::uint32_t>()[row];
        case element_type::float32: return double{values.elements<float>()[row]};
        case element_type::float64: return values.elements<double>()[row];
        default: return values.cells()[row];
    }
}

template <class Element>
column copied(std::span<const Element> elements) {
    const auto pool = std::make_shared<text_pool>();
    const slice values = slice::allocate(element_type::cell, elements.size(), buffer::residence::host);
    const std::span<cell> cells = values.edit();
    // One piece for each thread, since each piece stores a text again.
    parallel_for(cells.size(), std::max(rows_per_piece, cells.size() / thread_count() + 1),
                 [&](std::size_t first, std::size_t last) {
                     text_sharer texts(*pool);
                     for (std::size_t row = first; row < last; ++row) cells[row] = texts.add(elements[row]);
                     values.storage->add_types(types_of(cells.subspan(first, last - first)));
                 });
    return make_column(values, pool);
}

}  // namespace

const column::contents::text_ids& column::contents::texts_used() const {
    std::call_once(found_texts_, [&] {
        const bool recur = texts->size() < values.count / 2;
        absl::flat_hash_map<std::string_view, cell> firsts;
        std::vector<bool> is_seen(texts->size());
        for (const cell each : values.cells()) {
            if (!each.is_text() || is_seen[each.text_id()]) continue;
            is_seen[each.text_id()] = true;
            const cell first = recur ? firsts.try_emplace(texts->view(each), each).first->second : each;
            first == each ? texts_used_.distinct.push_back(each) : texts_used_.repeated.push_back({each, first});
        }
    });
    return texts_used_;
}

slice column::contents::as_cells() const { return afresh(values); }

type_set column::contents::exact_types() const {
    if (std::has_single_bit(values.types().bits()) && values.count == values.storage->size()) return values.types();
    const slice current = as_cells();
    const std::span<const cell> cells = current.cells();
    std::atomic<std::uint8_t> found = 0;
    parallel_for(cells.size(), rows_per_piece, [&](std::size_t first, std::size_t last) {
        found |= types_of(cells.subspan(first, last - first)).bits();
    });
    return type_set::from_bits(found);
}

column make_column(slice values, std::shared_ptr<const text_pool> texts) {
    const auto held = std::make_shared<column::contents>();
    if (values.types().has(value_type::text)) held->texts = std::move(texts);
    held->values = std::move(values);
    return column(held);
}

slice import_column(const column& given, text_pool& pool, dispatcher& engines) {
    const column::contents& held = given.held();
    if (!held.texts) return afresh(held.values);

    const std::span<const cell> texts = held.texts_used().distinct;
    const slice new_ids = slice::allocate(element_type::cell, held.texts->size(), buffer::residence::host);
    const std::span<cell> entries = new_ids.edit();
    entries[0] = empty_text;
    parallel_for(texts.size(), rows_per_piece, [&](std::size_t first, std::size_t last) {
        text_pool::writer writer(pool);
        for (const cell text : texts.subspan(first, last - first))
            entries[text.text_id()] = writer.add(held.texts->view(text));
    });
    for (const auto& [repeat, first] : held.texts_used().repeated) entries[repeat.text_id()] = entries[first.text_id()];

    // As a lane program, so that a column that is kept on a device stays there.
    const bool is_kept = held.values.storage->where() != buffer::residence::host;
    const slice imported = slice::allocate(element_type::cell, held.values.count,
                                           is_kept ? buffer::residence::device : buffer::residence::host);
    const type_set types = held.values.types();
    const lane_program program{
        .steps = {{step_kind::load, types, 0, 0},
                  {step_kind::table, value_type::number, 0, 1},
                  {step_kind::call, types, 2, 0, &function_named("text as key"), {0, 1}},
                  {step_kind::store, types, 1, 2, nullptr, {2}}},
        .arrays = {{held.values, array_use::load}, {new_ids, array_use::gather}, {imported, array_use::store}}};
    execute(program, imported.count, engines);
    return imported;
}

std::size_t rows_of(const table& columns) {
    if (columns.empty()) throw usage_failure("a table needs at least one column");
    const named_column& first = columns.front();
    for (const auto& [name, values] : columns) {
        if (values.size() == first.values.size()) continue;
        throw usage_failure(fmt::format("the column '{}' has {} rows, and '{}' has {}", name, values.size(), first.name,
                                        first.values.size()));
    }
    return first.values.size();
}

void check_rows(std::string_view name, const column& values, std::size_t rows) {
    if (values.size() != rows)
        throw usage_failure(fmt::format("the column '{}' has {} rows, and the table {}", name, values.size(), rows));
}

std::vector<std::string> names_of(const table& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size() + 1);
    for (const named_column& each : columns) names.push_back(each.name);
    return names;
}

lazy_table borrow(const table& columns) {
    return {names_of(columns), rows_of(columns), [&columns](std::size_t index) { return columns[index].values; }};
}

const text_pool& no_texts() {
    static const text_pool& empty = *new text_pool;
    return empty;
}

double plain_number(cell value) {
    if (value.is_number()) return value.number();
    return value.is_boolean() ? double(value.boolean()) : std::numeric_limits<double>::quiet_NaN();
}

column::column(std::span<const double> numbers)
    : column(make_column(borrowed(element_type::float64, numbers.data(), numbers.size()))) {}
column::column(std::span<const float> numbers)
    : column(make_column(borrowed(element_type::float32, numbers.data(), numbers.size()))) {}
column::column(std::span<const std::uint32_t> numbers)
    : column(make_column(borrowed(element_type::uint32, numbers.data(), numbers.size()))) {}
column::column(std::span<const std::string_view> texts) : column(copied(texts)) {}
column::column(std::span<const std::string> texts) : column(copied(texts)) {}
column::column(std::span<const value> values) : column(copied(values)) {}

column column::kept() const {
    if (contents_->values.storage->where() != buffer::residence::host) return *this;
    return make_column(slice::copy_of(afresh(contents_->values).cells()), contents_->texts);
}

std::size_t column::size() const { return contents_->values.count; }

value column::operator[](std::size_t row) const {
    return to_value(cell_at(contents_->values, row), contents_->texts ? *contents_->texts : no_texts());
}

value_type column::type(std::size_t row) const { return cell_at(contents_->values, row).type(); }

bool column::contains(value_type type) const {
    return contents_->values.types().has(type) && contents_->exact_types().has(type);
}

bool column::has_only_numbers() const { return contents_->exact_types().within(value_type::number); }

void column::copy_numbers(std::span<double> numbers) const {
    if (numbers.size() != size())
        throw usage_failure(fmt::format("the column has {} rows, and the array {}", size(), numbers.size()));
    const slice values = afresh(contents_->values);
    const std::span<const cell> cells = values.cells();
    parallel_for(cells.size(), rows_per_piece, [&](std::size_t first, std::size_t last) {
        std::transform(&cells[first], cells.data() + last, &numbers[first], plain_number);
    });
}

}  // namespace filldown

// Splits records by one field after another.
#include "functions/arrays/group_outline.hpp"

#include <cstdlib>

#include "functions/arrays/sort_keys.hpp"

namespace filldown {

class group_outline::builder {
public:
    builder(group_outline& outline, const context& here, const matrix& fields, const outline_options& options,
            summary summarise)
        : outline_(outline), here_(here), fields_(fields), options_(options), summarise_(summarise) {
        for (std::size_t field = 0; field < fields.columns; ++field)
            keys_.push_back(sort_keys(here, grid(fields).column(field).to_matrix().cells));
    }

    /// Lists a group and all within it. A stack of its own lets there be any number of fields.
    void list_all() {
        struct step {
            std::size_t group;
            bool is_opened;
        };
        std::vector<step> pending = {{0, false}};
        while (!pending.empty()) {
            const auto [index, is_opened] = pending.back();
            pending.pop_back();
            const std::size_t depth = outline_.groups[index].depth;
            if (is_opened || depth == fields_.columns) {
                outline_.shown.push_back(index);
                continue;
            }
            const bool has_total = static_cast<std::int64_t>(depth) < std::abs(options_.total_depth);
            if (has_total && options_.total_depth > 0) pending.push_back({index, true});
            std::vector<line_list> parts = split(outline_.groups[index].records, depth);
            const line_list order = order_of(parts, depth);
            for (auto part = order.rbegin(); part != order.rend(); ++part) {
                pending.push_back({outline_.groups.size(), false});
                outline_.groups.push_back({next_depth(depth), index, std::move(parts[*part])});
            }
            if (has_total && options_.total_depth < 0) pending.push_back({index, true});
        }
    }

private:
    std::size_t next_depth(std::size_t depth) const { return options_.is_flat ? fields_.columns : depth + 1; }

    /// In ascending order of the next level's fields.
    std::vector<line_list> split(line_list records, std::size_t depth) const {
        const auto level = std::span(keys_).subspan(depth, next_depth(depth) - depth);
        for (auto keys = level.rbegin(); keys != level.rend(); ++keys) sort_lines(records, *keys);
        std::vector<line_list> parts;
        for (const std::uint32_t record : records) {
            const auto differs = [&](const key_list& keys) { return keys[record] != keys[parts.back().back()]; };
            if (parts.empty() || std::ranges::any_of(level, differs)) parts.emplace_back();
            parts.back().push_back(record);
        }
        return parts;
    }

    line_list order_of(const std::vector<line_list>& parts, std::size_t depth) const {
        line_list order = first_lines(parts.size());
        std::vector<cell> values(parts.size());
        for (auto given = options_.sort_order.rbegin(); given != options_.sort_order.rend(); ++given) {
            const std::size_t column = std::abs(*given) - 1;
            const bool is_field = column < fields_.columns;
            if (is_field && (column < depth || column >= next_depth(depth))) continue;
            std::ranges::transform(parts, values.begin(), [&](const line_list& part) {
                return is_field ? fields_.at(part.front(), column) : summarise_(part, column - fields_.columns);
            });
            sort_lines(order, sort_keys(here_, values, *given < 0));
        }
        return order;
    }

    group_outline& outline_;
    const context& here_;
    const matrix& fields_;
    const outline_options& options_;
    summary summarise_;
    std::vector<key_list> keys_;
};

group_outline::group_outline(const context& here, const matrix& fields, line_list records,
                             const outline_options& options, summary summarise)
    : groups{{0, 0, std::move(records)}} {
    builder(*this, here, fields, options, summarise).list_all();
}

}  // namespace filldown

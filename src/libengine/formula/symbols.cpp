// Sheets and names are found through a hash index that the book's cache keeps; tables are few.
#include "formula/symbols.hpp"

#include <mutex>
#include <unordered_map>

#include "support/trimmed.hpp"
#include "value/collation.hpp"
#include "workbook/range_cache.hpp"

namespace filldown {
namespace {

std::string key_of(std::string_view name, std::uint32_t external_link, std::optional<std::int32_t> scope = {}) {
    return fold_case(name) + '[' + std::to_string(external_link) + ']' + (scope ? std::to_string(*scope) : "");
}
std::string key_of(const sheet& named) { return key_of(named.name, named.external_link); }
std::string key_of(const defined_name& named) { return key_of(named.name, named.external_link, named.sheet); }

/// Follows a list that grows and shrinks at its end.
template <class Named>
class list_index {
public:
    static std::optional<std::uint32_t> find(const book& source, const std::deque<Named>& list,
                                             const std::string& key) {
        if (list.empty()) return std::nullopt;
        const auto index = source.cache().get<list_index>({}, 0, [] { return list_index(); });
        const std::scoped_lock lock(index->state_->mutex);
        index->catch_up(list);
        const auto found = index->state_->positions.find(key);
        return found != index->state_->positions.end() ? std::optional(found->second) : std::nullopt;
    }

    /// Too little to count against the cache's budget.
    std::size_t bytes_held() const { return 0; }

private:
    void catch_up(const std::deque<Named>& list) const {
        auto& [mutex, positions, count, last_name] = *state_;
        if (count > list.size() || (count > 0 && list[count - 1].name != last_name)) {
            positions.clear();
            count = 0;
        }
        for (; count < list.size(); ++count) {
            positions.emplace(key_of(list[count]), count);
            last_name = list[count].name;
        }
    }

    struct state {
        std::mutex mutex;
        std::unordered_map<std::string, std::uint32_t> positions;
        std::uint32_t count = 0;
        std::string last_name;
    };
    std::unique_ptr<state> state_ = std::make_unique<state>();
};

}  // namespace

std::optional<std::int32_t> find_sheet(const book& source, std::string_view name, std::uint32_t external_link) {
    return list_index<sheet>::find(source, source.sheets, key_of(name, external_link));
}

std::optional<std::uint32_t> find_name(const book& source, std::string_view name, std::optional<std::int32_t> scope,
                                       std::uint32_t external_link) {
    return list_index<defined_name>::find(source, source.names, key_of(name, external_link, scope));
}

const table_definition* find_table(const book& source, std::string_view name) {
    for (const table_definition& table : source.tables) {
        if (equal_ignoring_case(table.name, name)) return &table;
    }
    return nullptr;
}

std::optional<std::int32_t> find_table_column(const table_definition& table, std::string_view name) {
    const auto& names = table.column_names;
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
        found = std::find_if(names.begin(), names.end(), [&](const std::string& column) {
            return equal_ignoring_case(trimmed(column), trimmed(name));
        });
    }
    return found != names.end() ? std::optional(static_cast<std::int32_t>(found - names.begin())) : std::nullopt;
}

}  // namespace filldown

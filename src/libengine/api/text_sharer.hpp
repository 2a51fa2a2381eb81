// Adds one thread's texts to a pool. Equal texts mostly share an id, so that functions of them are computed once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "value/text_pool.hpp"

namespace filldown {

/// The texts that it is given must outlive it.
class text_sharer {
public:
    explicit text_sharer(text_pool& pool) : pool_(pool), writer_(pool) {}

    cell add(std::string_view text) {
        if (const auto found = known_.find(text); found != known_.end()) return found->second;
        const cell added = writer_.add(text);
        if (known_.size() < most_texts_shared) known_.emplace(text, added);
        return added;
    }
    cell add(const std::string& text) { return add(std::string_view(text)); }
    cell add(const value& given) {
        return std::holds_alternative<std::string>(given) ? add(std::get<std::string>(given)) : to_cell(given, pool_);
    }

private:
    static constexpr std::size_t most_texts_shared = 1 << 16;

    text_pool& pool_;
    text_pool::writer writer_;
    absl::flat_hash_map<std::string_view, cell> known_;
};

}  // namespace filldown

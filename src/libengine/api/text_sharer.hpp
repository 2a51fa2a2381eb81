// Adds one thread's texts to a pool. Equal texts mostly share an id, so that functions of them are computed once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstring>

#include "support/parallel.hpp"
#include "value/text_pool.hpp"

namespace filldown {

/// The texts that it is given must outlive it.
class text_sharer {
public:
    explicit text_sharer(text_pool& pool) : pool_(pool), writer_(pool) {}

    /// For another thread, which starts with what `first` knows.
    text_sharer(const text_sharer& first)
        : pool_(first.pool_),
          writer_(pool_),
          short_texts_(first.short_texts_),
          long_texts_(first.long_texts_),
          known_(first.known_),
          found_(first.found_) {}

    [[gnu::flatten]] cell add(std::string_view text) {
        // Identifiers and their like never recur, and looking for them costs more than storing them.
        if (known_ == most_texts_shared && found_ < known_ / 8) return writer_.add(text);
        return text.size() <= short_text::longest ? share(short_texts_, short_text(text), text)
                                                  : share(long_texts_, text, text);
    }
    cell add(const std::string& text) { return add(std::string_view(text)); }
    cell add(const value& given) {
        return std::holds_alternative<std::string>(given) ? add(std::get<std::string>(given)) : to_cell(given, pool_);
    }

private:
    static constexpr std::size_t most_texts_shared = 1 << 16;

    /// A text's two ends, which between them hold all its bytes: it is hashed and compared in registers.
    struct short_text {
        static constexpr std::size_t longest = 16;
        std::uint64_t head = 0, tail = 0, size;

        explicit short_text(std::string_view text) : size(text.size()) {
            if (size >= 8) {
                take_ends<std::uint64_t>(text);
            } else if (size >= 4) {
                take_ends<std::uint32_t>(text);
            } else if (size >= 2) {
                take_ends<std::uint16_t>(text);
            } else if (size == 1) {
                take_ends<std::uint8_t>(text);
            }
        }
        template <class Word>
        void take_ends(std::string_view text) {
            Word first, last;
            std::memcpy(&first, text.data(), sizeof first);
            std::memcpy(&last, text.data() + size - sizeof last, sizeof last);
            head = first;
            tail = last;
        }
        bool operator==(const short_text&) const = default;
    };
    struct short_text_hash {
        std::size_t operator()(const short_text& text) const { return absl::HashOf(text.head, text.tail + text.size); }
    };

    template <class Map>
    cell share(Map& shared, const typename Map::key_type& key, std::string_view text) {
        if (const auto earlier = shared.find(key); earlier != shared.end()) {
            ++found_;
            return earlier->second;
        }
        return store(shared, key, text);
    }

    template <class Map>
    [[gnu::noinline]] cell store(Map& shared, typename Map::key_type key, std::string_view text) {
        const cell added = writer_.add(text);
        if (known_ < most_texts_shared) known_ += shared.emplace(key, added).second;
        return added;
    }

    text_pool& pool_;
    text_pool::writer writer_;
    absl::flat_hash_map<short_text, cell, short_text_hash> short_texts_;
    absl::flat_hash_map<std::string_view, cell> long_texts_;
    std::size_t known_ = 0, found_ = 0;
};

/// Calls `add_rows` for some rows at a time, on all threads.
inline void share_texts(text_pool& pool, std::size_t rows,
                        function_ref<void(text_sharer&, std::size_t, std::size_t)> add_rows) {
    // The first rows show the common texts, which every thread would otherwise store again.
    constexpr std::size_t first_rows = 1 << 15;
    text_sharer first(pool);
    add_rows(first, 0, std::min(rows, first_rows));
    if (rows <= first_rows) return;
    parallel_for(rows - first_rows, std::max(first_rows, rows / thread_count()), [&](std::size_t from, std::size_t to) {
        text_sharer own(first);
        add_rows(own, first_rows + from, first_rows + to);
    });
}

}  // namespace filldown

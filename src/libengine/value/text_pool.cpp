#include "value/text_pool.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <numeric>
#include <vector>

#include "filldown/failure.hpp"
#include "support/parallel.hpp"
#include "value/buffer.hpp"
#include "value/collation.hpp"
#include "value/conversion.hpp"
#include "value/wildcard.hpp"

namespace filldown {
namespace {

/// A string is stored as its length, then its bytes.
constexpr char stored_empty[sizeof(std::uint32_t)] = {};

// A writer takes little at first and then more, so that neither one string nor a million cost much.
constexpr std::uint32_t most_ids_taken = 1024;
constexpr std::size_t most_space_taken = 64 << 10;
constexpr std::size_t largest_block = 8 << 20;

/// With fewer, threads lose more to sharing a table than they gain.
constexpr std::size_t ids_per_piece = 1 << 15;

using text_map = absl::flat_hash_map<std::string_view, cell, std::hash<std::string_view>>;

/// Finds the first of the texts that are equal but for case. It is split so that threads seldom wait.
class folding_index {
public:
    explicit folding_index(const text_pool& pool) : pool_(pool) {}

    cell key_of(cell text) {
        const std::string_view bytes = pool_.view(text);
        if (bytes.empty()) return empty_text;
        const std::size_t hash = std::hash<std::string>()(fold_case(bytes));
        shard& found = shards_[hash % shards_.size()];
        const std::scoped_lock lock(found.mutex);
        return found.key_of({static_cast<std::uint32_t>(hash >> 32), text.text_id()}, pool_);
    }

private:
    /// The id 0, of the empty text, marks a free slot.
    struct entry {
        std::uint32_t hash = 0, id = 0;
    };

    /// Open addressing, over ids rather than copies of the texts.
    struct alignas(64) shard {
        std::mutex mutex;
        std::vector<entry> slots;
        std::size_t used = 0;

        cell key_of(entry sought, const text_pool& pool) {
            if (2 * used >= slots.size()) grow();
            const auto text_of = [&](entry each) { return pool.view(cell::from_text_id(each.id)); };
            entry& held =
                find(sought.hash, [&](entry each) { return equal_ignoring_case(text_of(each), text_of(sought)); });
            if (held.id == 0) {
                held = sought;
                ++used;
            }
            return cell::from_text_id(held.id);
        }

        template <class Test>
        entry& find(std::uint32_t hash, const Test& is_same) {
            for (std::size_t slot = hash;; ++slot) {
                entry& held = slots[slot & (slots.size() - 1)];
                if (held.id == 0 || (held.hash == hash && is_same(held))) return held;
            }
        }

        void grow() {
            for (const entry old :
                 std::exchange(slots, std::vector<entry>(std::max<std::size_t>(4 * slots.size(), 8)))) {
                if (old.id != 0) find(old.hash, [](entry /*other*/) { return false; }) = old;
            }
        }
    };

    const text_pool& pool_;
    std::array<shard, 64> shards_;
};

}  // namespace

struct text_pool::derived_table {
    std::mutex mutex;
    slice entries;
    /// Ids that a writer had taken but not yet used when the table last grew.
    std::vector<std::uint32_t> gaps;
};

struct text_pool::state {
    explicit state(text_pool& pool) : interned_writer(pool) {}

    std::mutex mutex;
    std::atomic<std::uint64_t> ids = 0;
    std::vector<pooled<char>> blocks;
    char* space = nullptr;
    std::size_t space_left = 0;
    std::atomic<std::size_t> bytes_held = 0;

    std::mutex interned_mutex;
    text_map interned;
    writer interned_writer;

    derived_table readings[2], folded_keys, special_marks;
    std::once_flag folding_started;
    std::unique_ptr<folding_index> folding;
};

text_pool::writer::~writer() {
    for (; next_id_ < end_id_; ++next_id_) pool_.entry(next_id_).store(stored_empty, std::memory_order_release);
}

cell text_pool::writer::add(std::string_view text) {
    if (text.empty()) return empty_text;
    if (text.size() > std::numeric_limits<std::uint32_t>::max()) throw failure("a text is longer than 4 GB");
    const auto length = static_cast<std::uint32_t>(text.size());
    const std::size_t needed = sizeof length + text.size();
    if (needed > space_left_) {
        space_taken_ = std::min(2 * space_taken_ + needed, most_space_taken);
        space_left_ = std::max(space_taken_, needed);
        space_ = pool_.reserve_space(space_left_);
    }
    if (next_id_ == end_id_) {
        ids_taken_ = std::min(2 * ids_taken_ + 1, most_ids_taken);
        next_id_ = pool_.reserve_ids(ids_taken_);
        end_id_ = next_id_ + ids_taken_;
    }
    std::memcpy(space_, &length, sizeof length);
    std::memcpy(space_ + sizeof length, text.data(), length);
    pool_.entry(next_id_).store(space_, std::memory_order_release);
    space_ += needed;
    space_left_ -= needed;
    return cell::from_text_id(next_id_++);
}

text_pool::text_pool() : state_(std::make_unique<state>(*this)) { entry(reserve_ids(1)) = stored_empty; }

// The state's writer touches the pages as it closes.
text_pool::~text_pool() { state_.reset(); }

std::uint32_t text_pool::reserve_ids(std::uint32_t count) {
    const std::scoped_lock lock(state_->mutex);
    const std::uint64_t first = state_->ids;
    if (first + count > cell_bits::payload) throw failure("a job can hold 4,294,967,295 texts at most");
    for (std::size_t page = 0; (first_page_size << page) - first_page_size < first + count; ++page) {
        if (!pages_[page]) pages_[page] = std::make_unique<std::atomic<const char*>[]>(first_page_size << page);
    }
    state_->ids = first + count;
    return static_cast<std::uint32_t>(first);
}

char* text_pool::reserve_space(std::size_t size) {
    const std::scoped_lock lock(state_->mutex);
    if (size > state_->space_left) {
        state_->space_left = size + std::clamp<std::size_t>(state_->bytes_held, 256, largest_block);
        state_->space = state_->blocks.emplace_back(allocate_pooled<char>(state_->space_left)).get();
        state_->bytes_held += state_->space_left;
    }
    state_->space_left -= size;
    return std::exchange(state_->space, state_->space + size);
}

cell text_pool::intern(std::string_view text) {
    const std::scoped_lock lock(state_->interned_mutex);
    if (const auto found = state_->interned.find(text); found != state_->interned.end()) return found->second;
    const cell added = state_->interned_writer.add(text);
    state_->interned.emplace(view(added), added);
    return added;
}

slice text_pool::extend(derived_table& table, function_ref<cell(cell)> derive) {
    const std::scoped_lock lock(table.mutex);
    const std::size_t known = table.entries.count, total = size();
    const auto is_used = [&](std::uint32_t id) { return entry(id).load(std::memory_order_acquire) != nullptr; };
    if (total == known && std::ranges::none_of(table.gaps, is_used)) return table.entries;

    // A table that a program is still reading is left to it.
    if (table.entries.storage.use_count() != 1 || table.entries.storage->size() < total) {
        const slice grown = slice::allocate(element_type::cell, total + total / 2, buffer::residence::mirrored);
        if (known > 0) std::ranges::copy(table.entries.cells(), grown.edit().begin());
        grown.storage->add_types(any_type);
        table.entries = grown;
    }
    table.entries.count = total;

    const std::span<cell> entries = table.entries.edit();
    const std::vector<std::uint32_t> retried = std::exchange(table.gaps, {});
    std::mutex gaps_mutex;
    parallel_for(retried.size() + total - known, ids_per_piece, [&](std::size_t first, std::size_t last) {
        for (std::size_t index = first; index < last; ++index) {
            const auto id =
                static_cast<std::uint32_t>(index < retried.size() ? retried[index] : known + index - retried.size());
            if (is_used(id)) {
                entries[id] = derive(cell::from_text_id(id));
            } else {
                entries[id] = error_code::value;
                const std::scoped_lock gaps_lock(gaps_mutex);
                table.gaps.push_back(id);
            }
        }
    });
    return table.entries;
}

cell text_pool::reading(cell text, date_system dates) const {
    if (const auto number = text_to_number(view(text), dates)) return *number;
    if (const auto truth = text_to_boolean(view(text))) return *truth;
    return error_code::value;
}

slice text_pool::readings(date_system dates) {
    return extend(state_->readings[static_cast<int>(dates)], [&](cell text) { return reading(text, dates); });
}

slice text_pool::folded_keys() {
    return extend(state_->folded_keys, [&](cell text) { return folded_key(text); });
}

slice text_pool::special_marks() {
    return extend(state_->special_marks, [&](cell text) -> cell {
        const std::string_view bytes = view(text);
        return has_wildcards(bytes) || bytes.substr(0, 1).find_first_of("<=>") == 0 ||
               (bytes.starts_with('#') && error_named(bytes));
    });
}

cell text_pool::folded_key(cell text) {
    std::call_once(state_->folding_started, [&] { state_->folding = std::make_unique<folding_index>(*this); });
    return state_->folding->key_of(text);
}

std::size_t text_pool::size() const { return state_->ids; }

std::size_t text_pool::bytes_held() const { return state_->bytes_held + size() * sizeof(const char*); }

void text_pool::compact(function_ref<void(function_ref<void(cell&)>)> visit_live) {
    std::vector<std::string_view> old_texts(size());
    for (std::uint32_t id = 0; id < old_texts.size(); ++id) {
        if (entry(id).load(std::memory_order_relaxed) != nullptr) old_texts[id] = view(cell::from_text_id(id));
    }
    const std::vector<pooled<char>> old_blocks = std::move(state_->blocks);
    state_ = std::make_unique<state>(*this);
    for (auto& page : pages_) page.reset();
    entry(reserve_ids(1)) = stored_empty;

    std::vector<cell> moved(old_texts.size());
    writer copies(*this);
    visit_live([&](cell& live) {
        if (!live.is_text()) return;
        cell& copy = moved[live.text_id()];
        if (copy.is_blank()) copy = copies.add(old_texts[live.text_id()]);
        live = copy;
    });
}

cell to_cell(const value& given, text_pool& texts) {
    switch (static_cast<value_type>(given.index())) {
        case value_type::number: return std::get<double>(given);
        case value_type::text: return texts.intern(std::get<std::string>(given));
        case value_type::boolean: return std::get<bool>(given);
        case value_type::error: return std::get<error_code>(given);
        default: return {};
    }
}

value to_value(cell stored, const text_pool& texts) {
    switch (stored.type()) {
        case value_type::number: return stored.number();
        case value_type::text: return std::string(texts.view(stored));
        case value_type::boolean: return stored.boolean();
        case value_type::error: return stored.error();
        default: return blank();
    }
}

}  // namespace filldown

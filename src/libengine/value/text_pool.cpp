#include "value/text_pool.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "filldown/failure.hpp"
#include "support/current_job.hpp"
#include "support/parallel.hpp"
#include "value/buffer.hpp"
#include "value/cell_scans.hpp"
#include "value/folding_index.hpp"
#include "value/text_reader.hpp"
#include "value/wildcard.hpp"

namespace filldown {
namespace {

// A writer takes little at first and then more, so that neither one string nor a million cost much.
constexpr std::uint32_t most_ids_taken = 2048;
constexpr std::size_t most_space_taken = 64 << 10;
constexpr std::size_t largest_block = 8 << 20;

constexpr std::size_t ids_per_piece = 1 << 14;

using text_map = absl::flat_hash_map<std::string_view, cell, std::hash<std::string_view>>;

/// If an allocation fails while Abseil grows a table, the table is broken, and a pool has to outlive that.
void make_room(text_map& table) {
    if (8 * (table.size() + 1) < 7 * table.capacity()) return;
    table = text_map(table.begin(), table.end(), 2 * table.capacity() + 1);
}

/// Those that recur are mostly listed once.
std::vector<std::uint32_t> ids_in(std::span<const cell> cells, std::uint32_t id_shift) {
    std::vector<std::uint32_t> ids;
    std::array<cell, 256> recent;
    for (const cell each : cells) {
        cell& known = recent[each.text_id() % recent.size()];
        if (known != each && each.is_text())
            ids.push_back((known = each) == empty_text ? 0 : each.text_id() + id_shift);
    }
    return ids;
}

template <class Derive>
auto for_each_text(Derive derive) {
    return [derive](std::span<const std::uint32_t> ids, std::span<cell> entries) {
        parallel_for(ids.size(), ids_per_piece, [&](std::size_t first, std::size_t last) {
            for (const std::uint32_t id : ids.subspan(first, last - first))
                entries[id] = derive(cell::from_text_id(id));
        });
    };
}

}  // namespace

/// An entry is blank until it is derived.
struct text_pool::derived_table {
    std::mutex mutex;
    slice entries;
    /// Below this id, the only blank entries are among those `waiting` for a writer to use them.
    std::size_t ids_passed = 0;
    std::vector<std::uint32_t> waiting;
    /// Cells looked through for wanted texts, since all were last derived.
    std::size_t cells_searched = 0;

    void grow(std::size_t total) {
        const std::size_t known = entries.count;
        // A table that a program is still reading is left to it.
        if (entries.storage.use_count() != 1 || entries.storage->size() < total) {
            const slice grown = slice::allocate(element_type::cell, total + total / 2, buffer::residence::mirrored);
            if (known > 0) std::ranges::copy(entries.cells(), grown.edit().begin());
            grown.storage->add_types(any_type);
            entries = grown.part(0, known);
        }
        entries.count = total;
        const std::span<cell> added = entries.edit().subspan(known);
        parallel_for(added.size(), 4 * ids_per_piece, [&](std::size_t first, std::size_t last) {
            std::ranges::fill(added.subspan(first, last - first), cell());
        });
    }

    /// Looking costs little, but is given up once it has cost as much as deriving everything would.
    bool is_worth_searching(std::span<const slice> columns) {
        constexpr std::size_t cells_to_a_text = 4;
        for (const slice& column : columns) {
            if (own_cells(column).first.storage->is_resident()) return false;
            cells_searched += column.count;
        }
        return cells_searched < cells_to_a_text * (entries.count - ids_passed + waiting.size());
    }

    std::vector<std::uint32_t> blank_ids_in(std::span<const slice> columns) {
        const std::span<const cell> known = entries.cells();
        // For the bits below, so that many small searches count for what they cost.
        cells_searched += known.size() / 256;
        std::vector<std::uint32_t> ids;
        std::vector<bool> is_listed(known.size());
        std::mutex listing;
        const auto list = [&](std::uint32_t id) {
            if (is_listed[id]) return;
            is_listed[id] = true;
            if (known[id].is_blank()) ids.push_back(id);
        };
        for (const slice& column : columns) {
            const auto [cells, id_shift] = own_cells(column);
            // The ids of a column with few different texts are quicker to count through than to find.
            const std::uint32_t last_id = id_shift > 0 ? bounds_of(cells.cells()).greatest_text_id : cells.count;
            const bool has_few = last_id < cells.count / 16;
            for (std::uint32_t id = 0; has_few && id <= last_id; ++id) list(id == 0 ? 0 : id + id_shift);
            if (has_few) continue;
            parallel_for(cells.count, ids_per_piece,
                         [&, all = cells.cells(), shift = id_shift](std::size_t first, std::size_t last) {
                             const std::vector<std::uint32_t> found = ids_in(all.subspan(first, last - first), shift);
                             const std::scoped_lock lock(listing);
                             std::ranges::for_each(found, list);
                         });
        }
        return ids;
    }
};

struct text_pool::state {
    explicit state(text_pool& owner) : pool(owner), interned_writer(std::in_place, owner) {}

    folding_index& folding() {
        std::call_once(folding_started, [&] { folding_so_far = std::make_unique<folding_index>(pool); });
        return *folding_so_far;
    }

    /// Every id below this has an entry.
    std::size_t ids_with_entries() {
        const std::size_t count = ids;
        const std::scoped_lock all_filled(new_entries);
        return count;
    }

    using page = std::shared_ptr<std::atomic<std::uint64_t>[]>;
    void add_page(page added) {
        if (ids + page_size > cell_bits::payload) throw failure("a job can hold 4,294,967,295 texts at most");
        if (page_lists.empty() || page_lists.back().size() == page_lists.back().capacity()) {
            std::vector<std::atomic<std::uint64_t>*> longer;
            longer.reserve(2 * pages.size() + 4);
            for (const page& each : pages) longer.push_back(each.get());
            pool.pages_ = page_lists.emplace_back(std::move(longer)).data();
        }
        page_lists.back().push_back(pages.emplace_back(std::move(added)).get());
    }

    /// Pages are cut from ever larger slabs, since many small allocations make the allocator drop the blocks it keeps.
    void add_new_page() {
        if (pages_in_slab == 0) {
            pages_in_slab = std::bit_floor(std::clamp<std::size_t>(pages.size(), 1, 512));
            slab = allocate_pooled<std::atomic<std::uint64_t>>(pages_in_slab * page_size);
        }
        add_page(page(slab, slab.get() + --pages_in_slab * page_size));
    }

    text_pool& pool;
    page slab;
    std::size_t pages_in_slab = 0;
    std::vector<page> pages;
    std::vector<std::vector<std::atomic<std::uint64_t>*>> page_lists;

    std::mutex mutex;
    std::atomic<std::uint64_t> ids = 0, open_writers = 0;
    /// Shared by those who give new ids their first entries, which touches fresh pages, and so is not done under
    /// `mutex`.
    std::shared_mutex new_entries;
    /// Shared with the pools that adopt this one.
    std::vector<std::shared_ptr<const void>> blocks;
    bool has_borrowed_bytes = false;
    char* space = nullptr;
    std::size_t space_left = 0;
    /// Adopted blocks are held, but say nothing of how much more this pool will take.
    std::size_t bytes_taken = 0;
    std::atomic<std::size_t> bytes_held = 0;

    std::mutex interned_mutex;
    text_map interned;
    std::optional<writer> interned_writer;

    std::mutex readings_mutex;
    std::map<reading_rules, derived_table> readings;
    derived_table folded_keys, special_marks;
    std::once_flag folding_started;
    std::unique_ptr<folding_index> folding_so_far;
};

text_pool::writer::~writer() {
    for (; next_entry_ != end_entry_; ++next_entry_) next_entry_->store(packed("", 0), std::memory_order_release);
    if (ids_taken_ > 0) --pool_.state_->open_writers;
}

cell text_pool::writer::add(std::string_view text) {
    char* const bytes = take_space(text.size());
    copy_bytes(text, bytes);
    return refer_to({bytes, text.size()});
}

cell text_pool::writer::join(std::string_view head, std::string_view tail) {
    const std::size_t size = head.size() + tail.size();
    if (head.empty() || head.data() + head.size() != space_ || tail.size() > space_left_) {
        if (size > space_left_) replenish(size);
        char* const bytes = take_space(head.size());
        copy_bytes(head, bytes);
        head = {bytes, head.size()};
    }
    copy_bytes(tail, take_space(tail.size()));
    return refer_to({head.data(), size});
}

void text_pool::writer::replenish(std::size_t needed) {
    space_taken_ = std::min(2 * space_taken_ + needed, most_space_taken);
    space_ = pool_.reserve_space(std::max(space_taken_, needed));
    space_left_ = std::max(space_taken_, needed);
}

void text_pool::writer::take_ids() {
    const std::shared_lock filling(pool_.state_->new_entries);
    if (ids_taken_ == 0) ++pool_.state_->open_writers;
    ids_taken_ = std::min(2 * ids_taken_ + 1, most_ids_taken);
    const auto [first, count] = pool_.reserve_ids(ids_taken_);
    next_id_ = first;
    next_entry_ = &pool_.entry(first);
    end_entry_ = next_entry_ + count;
    std::memset(static_cast<void*>(next_entry_), 0, count * sizeof *next_entry_);
}

std::uint64_t text_pool::writer::packed_long(std::string_view text) {
    return packed(static_cast<char*>(std::memcpy(take_space(sizeof text), &text, sizeof text)), indirect);
}

text_pool::text_pool() { start(); }

// The state's writer still needs the state as it closes.
text_pool::~text_pool() { state_->interned_writer.reset(); }

void text_pool::start() {
    if (state_) state_->interned_writer.reset();
    state_ = std::make_unique<state>(*this);
    entry(reserve_ids(1).first) = packed("", 0);
}

std::pair<std::uint32_t, std::uint32_t> text_pool::reserve_ids(std::uint32_t wanted) {
    const std::scoped_lock lock(state_->mutex);
    const auto first = static_cast<std::uint32_t>(state_->ids);
    if (first % page_size == 0) state_->add_new_page();
    const std::uint32_t count = std::min(wanted, page_size - first % page_size);
    state_->ids += count;
    return {first, count};
}

char* text_pool::reserve_space(std::size_t size) {
    const std::scoped_lock lock(state_->mutex);
    if (size > state_->space_left) {
        // A power of two, so that the next job finds the same sizes in the allocator's cache.
        const std::size_t block =
            std::bit_ceil(std::max(size, std::clamp<std::size_t>(state_->bytes_taken, 256, largest_block)));
        const std::shared_ptr<char[]> space = allocate_pooled<char>(block);
        state_->blocks.push_back(space);
        state_->space = space.get();
        state_->space_left = block;
        state_->bytes_taken += block;
        state_->bytes_held += block;
    }
    state_->space_left -= size;
    return std::exchange(state_->space, state_->space + size);
}

cell text_pool::intern(std::string_view text) {
    const std::scoped_lock lock(state_->interned_mutex);
    if (const auto found = state_->interned.find(text); found != state_->interned.end()) return found->second;
    make_room(state_->interned);
    const cell added = state_->interned_writer->add(text);
    state_->interned.emplace(view(added), added);
    return added;
}

std::uint32_t text_pool::adopt(const text_pool& other) {
    if (&other == this) return 0;
    const uninterruptible whole;
    const auto count = static_cast<std::uint32_t>(other.state_->ids_with_entries());
    const std::scoped_lock lock(state_->new_entries, state_->mutex, other.state_->mutex);
    const auto append = [&](std::uint64_t stored) {
        const auto id = static_cast<std::uint32_t>(state_->ids.load(std::memory_order_relaxed));
        if (id % page_size == 0) state_->add_new_page();
        entry(id).store(stored != 0 ? stored : packed("", 0), std::memory_order_relaxed);
        state_->ids.store(id + 1, std::memory_order_release);
    };
    // Pages that will not change are shared, and for that they have to begin where one of ours would.
    const std::uint32_t full_pages = count < 4 * page_size || other.state_->open_writers > 0 ? 0 : count / page_size;
    // A new pool gives up its one entry, which the other has too, so that a copy of a book keeps every id.
    if (full_pages > 0 && state_->ids == 1) {
        state_->pages.clear();
        state_->page_lists.back().clear();
        state_->ids = 0;
    }
    while (full_pages > 0 && state_->ids % page_size != 0) append(0);
    const auto shift = static_cast<std::uint32_t>(state_->ids - (full_pages > 0 ? 0 : 1));
    for (const state::page& shared : std::span(other.state_->pages).first(full_pages)) {
        state_->add_page(shared);
        state_->ids += page_size;
    }
    for (std::uint32_t id = std::max(full_pages * page_size, 1U); id < count; ++id)
        append(other.entry(id).load(std::memory_order_acquire));
    state_->blocks.insert(state_->blocks.end(), other.state_->blocks.begin(), other.state_->blocks.end());
    state_->bytes_held += other.state_->bytes_held;
    state_->has_borrowed_bytes |= other.state_->has_borrowed_bytes;
    return shift;
}

void text_pool::retain(std::shared_ptr<const void> owner) {
    const std::scoped_lock lock(state_->mutex);
    state_->blocks.push_back(std::move(owner));
    state_->has_borrowed_bytes = true;
}

bool text_pool::has_borrowed_bytes() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->has_borrowed_bytes;
}

void text_pool::prefetch(const cell* column, std::span<const std::uint32_t> rows) const {
    // The processor sees for itself that neighbouring rows are read in turn.
    if (rows.back() - rows.front() < rows.size()) return;
    for (const std::uint32_t row : rows) {
        const std::uint32_t id = without_branch(column[row].is_text(), column[row].text_id(), 0U);
        __builtin_prefetch(std::bit_cast<const char*>(entry(id).load(std::memory_order_relaxed) >> length_bits));
    }
}

slice text_pool::extend(derived_table& table, wanted_texts wanted, deriver derive) {
    const std::scoped_lock lock(table.mutex);
    if (size() > table.entries.count) table.grow(state_->ids_with_entries());
    std::vector<std::uint32_t> ids, still_waiting;
    const bool is_partial = wanted && table.is_worth_searching(*wanted);
    if (is_partial) {
        ids = table.blank_ids_in(*wanted);
    } else {
        const std::span<const cell> known = table.entries.cells();
        const auto list = [&](std::uint32_t id) {
            if (known[id].is_blank())
                (entry(id).load(std::memory_order_acquire) != 0 ? ids : still_waiting).push_back(id);
        };
        ids.reserve(table.waiting.size() + known.size() - table.ids_passed);
        std::ranges::for_each(table.waiting, list);
        for (auto id = static_cast<std::uint32_t>(table.ids_passed); id < known.size(); ++id) list(id);
    }
    if (!ids.empty()) {
        table.grow(table.entries.count);
        derive(ids, table.entries.edit());
    }
    if (!is_partial) {
        table.waiting = std::move(still_waiting);
        table.ids_passed = table.entries.count;
        table.cells_searched = 0;
    }
    return table.entries;
}

slice text_pool::readings(const reading_rules& rules, wanted_texts wanted) {
    std::unique_lock lock(state_->readings_mutex);
    derived_table& table = state_->readings[rules];
    lock.unlock();
    return extend(table, wanted, [&](auto ids, auto entries) {
        for_each_text([this, read = text_reader(rules)](cell text) { return read(view(text)); })(ids, entries);
    });
}

slice text_pool::folded_keys(wanted_texts wanted) {
    return extend(state_->folded_keys, wanted, [&](auto ids, auto entries) { state_->folding().add(ids, entries); });
}

slice text_pool::special_marks() {
    return extend(state_->special_marks, {}, for_each_text([&](cell text) -> cell {
                      const std::string_view bytes = view(text);
                      return has_wildcards(bytes) || bytes.starts_with('<') || bytes.starts_with('=') ||
                             bytes.starts_with('>') || may_name_error(bytes);
                  }));
}

cell text_pool::folded_key(cell text) { return state_->folding().key_of(text); }

bool text_pool::has_any(function_ref<bool(std::string_view)> is_wanted) const {
    for (std::uint32_t id = 0, count = state_->ids_with_entries(); id < count; ++id) {
        if (entry(id).load(std::memory_order_acquire) != 0 && is_wanted(view(cell::from_text_id(id)))) return true;
    }
    return false;
}

std::size_t text_pool::size() const { return state_->ids; }

std::size_t text_pool::bytes_held() const { return state_->bytes_held + size() * sizeof(std::uint64_t); }

void text_pool::compact(function_ref<void(function_ref<void(cell&)>)> visit_live) {
    const uninterruptible whole;
    // It takes time only for the pages that have a live text: after a chunk of a file, hardly any do.
    std::vector<std::vector<cell>> moved(size() / page_size + 1);
    state_->interned_writer.reset();
    text_pool old;
    old.adopt(*this);
    start();

    writer copies(*this);
    visit_live([&](cell& live) {
        if (!live.is_text()) return;
        const std::uint32_t page = live.text_id() / page_size, place = live.text_id() % page_size;
        if (moved[page].empty()) moved[page].resize(page_size);
        cell& copy = moved[page][place];
        if (copy.is_blank()) copy = copies.add(old.view(live));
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

// The strings of one job or workbook. A text cell holds an id in here.
#pragma once

#include <atomic>
#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "support/function_ref.hpp"
#include "support/memory.hpp"
#include "support/short_bytes.hpp"
#include "value/cell.hpp"

namespace filldown {

struct reading_rules;
struct slice;
enum class date_system : std::uint8_t { from_1900, from_1904 };

/// In UTF-16 units, as in Excel. A function whose result would be longer gives an error value.
inline constexpr std::size_t longest_text = 32767;

/// Holds UTF-8, and may be used from any thread. Views stay valid until `compact`.
class text_pool {
public:
    /// Adds strings from one thread, at the cost of a copy and without looking for equal ones.
    class writer {
    public:
        explicit writer(text_pool& pool) : pool_(pool) {}
        writer(const writer&) = delete;
        ~writer();

        cell add(std::string_view text);
        /// If `head` is the last that it wrote, the two share its bytes, so that a running join takes linear memory.
        cell join(std::string_view head, std::string_view tail);
        /// Room that lasts as long as the pool, for texts to be written in and referred to.
        char* take_space(std::size_t size) {
            if (size > space_left_) replenish(size);
            space_left_ -= size;
            return std::exchange(space_, space_ + size);
        }
        /// Without a copy, for bytes that last as long as the pool: part of another text, or what it `retains`.
        [[gnu::always_inline]] cell refer_to(std::string_view text) {
            if (text.empty()) return empty_text;
            if (next_entry_ == end_entry_) take_ids();
            next_entry_++->store(text.size() < indirect ? packed(text.data(), text.size()) : packed_long(text),
                                 std::memory_order_release);
            return cell::from_text_id(next_id_++);
        }

    private:
        void replenish(std::size_t needed);
        void take_ids();
        std::uint64_t packed_long(std::string_view text);

        text_pool& pool_;
        std::uint32_t next_id_ = 0, ids_taken_ = 0;
        std::atomic<std::uint64_t>*next_entry_ = nullptr, *end_entry_ = nullptr;
        char* space_ = nullptr;
        std::size_t space_left_ = 0, space_taken_ = 0;
    };

    text_pool();
    ~text_pool();

    /// The same id for the same bytes, among the strings that were added this way.
    cell intern(std::string_view text);

    /// Takes in all the strings of another pool, sharing their bytes. Returns what to add to their ids, but for id 0.
    std::uint32_t adopt(const text_pool& other);

    /// Keeps memory alive that texts refer to, for as long as this pool or one that adopts it.
    void retain(std::shared_ptr<const void> owner);
    bool has_borrowed_bytes() const;

    [[gnu::always_inline]] std::string_view view(cell text) const {
        const std::uint64_t stored = entry(text.text_id()).load(std::memory_order_relaxed);
        const char* const bytes = std::bit_cast<const char*>(stored >> length_bits);
        const std::size_t length = stored & indirect;
        return length != indirect ? std::string_view(bytes, length) : load_unaligned<std::string_view>(bytes);
    }

    /// Has the texts of some rows wait for memory together, before they are read one by one.
    void prefetch(const cell* column, std::span<const std::uint32_t> rows) const;

    /// The columns whose texts are all that a table will be asked about. Its other entries may then be left blank.
    using wanted_texts = std::optional<std::span<const slice>>;
    /// The `text_reading` each id so far, so that lanes coerce with a gather.
    slice readings(const reading_rules& rules, wanted_texts wanted = {});
    /// For each id so far, a cell with the text tag that is the same for texts that are equal but for letter case.
    /// Its id is a key to compare and hash, not a string of the pool; the empty text's is 0.
    slice folded_keys(wanted_texts wanted = {});
    /// For each id so far, whether the text stands for more than itself as a pattern or a criterion: "a*", ">5".
    slice special_marks();
    /// One entry of `folded_keys`, without the cost of the others.
    cell folded_key(cell text);

    bool has_any(function_ref<bool(std::string_view)> is_wanted) const;
    /// Every id is below this.
    std::size_t size() const;
    std::size_t bytes_held() const;

    /// Drops the strings that are no longer used. `visit_live` passes every live cell to its argument, which rewrites
    /// it; it passes none twice. No writer may be open, and earlier tables and folded keys lose their meaning.
    void compact(function_ref<void(function_ref<void(cell&)>)> visit_live);

private:
    // An entry is an address, of which Linux uses 48 bits, and a length. It is 0 while a writer holds its id unused.
    static constexpr int length_bits = 16;
    /// For a longer text the length is this, and the address is that of a view.
    static constexpr std::uint64_t indirect = (1 << length_bits) - 1;
    static std::uint64_t packed(const char* bytes, std::size_t length) {
        return std::bit_cast<std::uint64_t>(bytes) << length_bits | length;
    }

    /// Entries lie in pages, so that they never move, and so that pools can share them.
    static constexpr std::uint32_t page_size = 2048;
    std::atomic<std::uint64_t>& entry(std::uint32_t id) const {
        return pages_.load(std::memory_order_acquire)[id / page_size][id % page_size];
    }
    /// Returns the first, and how many: fewer than were wanted where a page ends.
    std::pair<std::uint32_t, std::uint32_t> reserve_ids(std::uint32_t wanted);
    void start();
    char* reserve_space(std::size_t size);

    struct derived_table;
    using deriver = function_ref<void(std::span<const std::uint32_t> ids, std::span<cell> entries)>;
    slice extend(derived_table& table, wanted_texts wanted, deriver derive);

    struct state;
    std::unique_ptr<state> state_;
    /// An outgrown list stays as it is, for whoever is still reading it.
    std::atomic<std::atomic<std::uint64_t>* const*> pages_ = nullptr;
};

cell to_cell(const value& given, text_pool& texts);
value to_value(cell stored, const text_pool& texts);

}  // namespace filldown

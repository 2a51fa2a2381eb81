// Floyd and Rivest's selection, with a sort in the place of its recursion.
#include "functions/ranges/selected_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <random>

#include "functions/numbers.hpp"
#include "support/parallel.hpp"
#include "value/buffer.hpp"
#include "value/cell_scans.hpp"

namespace filldown {
namespace {

constexpr double beyond_all = std::numeric_limits<double>::infinity();

}  // namespace

selected_numbers::selected_numbers(const grid& cells) : cells_(cells) {
    // A fixed step could keep time with a pattern in the cells.
    constexpr std::size_t longest_step = 128;
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the sample changes only the time that is taken.
    std::size_t next = 0;
    cells.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        error = first_error(stretch);
        size_ += count_less(stretch);
        for (; next < stretch.size(); next += 1 + random() % longest_step) {
            if (stretch[next].is_number()) sample_.push_back(stretch[next].number());
        }
        next -= stretch.size();
        return !error.is_error();
    });
    sort_numbers(sample_);
}

double selected_numbers::operator[](std::size_t place) {
    // The first margin is four deviations of the place in the sample. One that is too narrow is widened.
    const std::size_t middle = place * sample_.size() / size_;
    for (auto margin = static_cast<std::size_t>(2 * std::sqrt(sample_.size())) + 1;
         place < first_sorted_ || place >= first_sorted_ + sorted_.size(); margin *= 4) {
        sort_between(margin <= middle ? sample_[middle - margin] : -beyond_all,
                     middle + margin < sample_.size() ? sample_[middle + margin] : beyond_all);
    }
    return sorted_[place - first_sorted_];
}

std::size_t selected_numbers::count_before(cell key) const {
    if (!key.is_number()) return size_;
    std::size_t count = 0;
    cells_.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        count += count_less(stretch, key.number());
        return true;
    });
    return count;
}

void selected_numbers::sort_between(double least, double greatest) {
    constexpr std::size_t cells_per_piece = 1 << 15;
    sorted_.clear();
    first_sorted_ = 0;
    std::mutex mutex;
    cells_.scan([&](std::span<const cell> stretch, std::size_t /*first*/) {
        parallel_for(stretch.size(), cells_per_piece, [&](std::size_t first, std::size_t last) {
            const std::span<const cell> piece = stretch.subspan(first, last - first);
            const std::vector<double> between = numbers_between(piece, least, greatest);
            const std::size_t below = count_less(piece, least);
            const std::scoped_lock lock(mutex);
            first_sorted_ += below;
            sorted_.insert(sorted_.end(), between.begin(), between.end());
        });
        return true;
    });
    sort_numbers(sorted_);
}

}  // namespace filldown

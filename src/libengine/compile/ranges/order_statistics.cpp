// Plans RANK and its kind from one sort of the range.
#include "functions/ranges/order_statistics.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include "compile/ranges/plans.hpp"
#include "compile/ranges/range_argument.hpp"
#include "compile/ranges/wavelet_matrix.hpp"
#include "compile/ranges/windows.hpp"
#include "functions/handles.hpp"
#include "functions/numbers.hpp"
#include "support/parallel.hpp"

namespace filldown::plans {
namespace {

class fixed_numbers : public lazy_calls {
public:
    fixed_numbers(executor& work, const range_argument& range) : work_(work), sorted_(range.sorted()) {}

    lazy count() const {
        return constant(work_, sorted_->first_error.is_error() ? sorted_->first_error : numbers_.count);
    }
    lazy at(lazy place) const { return gather(numbers_, place, error_code::na); }
    lazy count_before(lazy key) const { return plans::count_before(numbers_, key); }

private:
    executor& work_;
    std::shared_ptr<const sorted_cells> sorted_;
    slice numbers_ = sorted_->keys.part(0, sorted_->number_count);
};

/// Each group's numbers are sorted on the host, and lie where the list of its members does.
class grouped_numbers : public lazy_calls {
public:
    grouped_numbers(executor& work, const slice& values, const grouping& groups)
        : work_(work), wanted_(groups.wanted), sorted_(new_column(values.count)), counts_(new_column(groups.none + 1)) {
        const member_lists lists(groups);
        starts_ = slice::allocate(element_type::uint32, lists.starts.size(), buffer::residence::host);
        std::ranges::copy(lists.starts, starts_.edit<std::uint32_t>().begin());
        const std::span<const cell> cells = values.cells();
        const std::span<cell> counts = counts_.edit();
        const std::span<double> sorted = sorted_.edit<double>();
        parallel_for(counts.size(), 2048, [&](std::size_t leader, std::size_t last) {
            for (; leader < last; ++leader)
                counts[leader] = sort_group(cells, lists.of(leader), sorted.data() + lists.starts[leader]);
        });
        counts_.storage->add_types(values.types() & value_type::error);
    }

    lazy count() const { return of_own_group(counts_); }

    lazy at(lazy place) const {
        const lazy is_inside = precedes(place, count()) & !precedes(place, 0);
        const lazy position = of_own_group(starts_) + plans::call(ops::place_below, place);
        return pick(is_inside, gather(sorted_, position, error_code::na), unless_error(place, error_code::na));
    }

    lazy count_before(lazy key) const {
        const slice keys = key.stored(), answers = new_column(work_.rows());
        const auto wanted = wanted_.elements<std::uint32_t>(), starts = starts_.elements<std::uint32_t>();
        const std::span<const cell> sought = keys.cells(), counts = counts_.cells();
        const std::span<const double> sorted = sorted_.elements<double>();
        const std::span<cell> results = answers.edit();
        parallel_for(results.size(), 4096, [&](std::size_t row, std::size_t last) {
            for (; row < last; ++row) {
                const cell count = counts[wanted[row]];
                const auto own =
                    sorted.subspan(starts[wanted[row]], count.is_number() ? std::size_t(count.number()) : 0);
                results[row] = count_below(own, sought[row]);
            }
        });
        return load(work_, answers);
    }

private:
    static slice new_column(std::size_t count) {
        const slice column = slice::allocate(element_type::cell, count, buffer::residence::host);
        column.storage->add_types(value_type::number);
        return column;
    }

    /// Returns how many numbers it has, or its first error. What is left of its room holds zeros.
    static cell sort_group(std::span<const cell> cells, std::span<const std::uint32_t> members, double* room) {
        std::size_t count = 0;
        cell error;
        for (const std::uint32_t position : members) {
            if (cells[position].is_number()) room[count++] = cells[position].number();
            if (cells[position].is_error() && !error.is_error()) error = cells[position];
        }
        if (count < members.size()) std::fill(room + count, room + members.size(), 0);
        if (count > 1) sort_numbers({room, count});
        return error.is_error() ? error : count;
    }

    lazy of_own_group(const slice& by_leader) const { return gather(by_leader, load(work_, wanted_), 0); }

    executor& work_;
    slice wanted_, sorted_, counts_, starts_;
};

enum class question : bool { nth_least, count_below };

/// Answers about windows within one stretch of a list. Its ranks are renumbered, so a short one has few levels.
class ranked_stretch {
public:
    ranked_stretch(std::span<const std::uint32_t> ranks, std::size_t first, std::size_t end)
        : first_(first), end_(end), matrix_(end - first == ranks.size() ? wavelet_matrix(ranks) : renumbered(ranks)) {}

    /// `bounds` and `results` begin at `row`.
    void answer(question asked, const window& rows, std::size_t row, std::span<const std::uint32_t> bounds,
                std::uint32_t* results) const {
        const auto held = [&](std::size_t position) {
            return static_cast<std::uint32_t>(std::min(position, end_) - first_);
        };
        for (std::size_t done = 0; done < bounds.size(); done += wavelet_matrix::queries_per_batch) {
            std::array<wavelet_matrix::query, wavelet_matrix::queries_per_batch> batch;
            const auto queries = std::span(batch).first(std::min(batch.size(), bounds.size() - done));
            for (std::size_t index = done; wavelet_matrix::query & each : queries) {
                const std::uint32_t bound = asked == question::count_below ? own_rank(bounds[index]) : bounds[index];
                each = {held(rows.first.at(row + index)), held(rows.end.at(row + index)), bound};
                ++index;
            }
            if (asked == question::count_below) {
                matrix_.count_below(queries, results + done);
                continue;
            }
            matrix_.nth_least(queries, results + done);
            for (std::uint32_t& rank : std::span(results + done, queries.size())) rank = rank_in_list(rank);
        }
    }

private:
    wavelet_matrix renumbered(std::span<const std::uint32_t> ranks) {
        for (std::size_t place = 0; place < end_ - first_; ++place)
            by_rank_.push_back(std::uint64_t{ranks[first_ + place]} << 32 | place);
        hwy::Sorter()(by_rank_.data(), by_rank_.size(), hwy::SortAscending());
        std::vector<std::uint32_t> own(by_rank_.size());
        for (std::uint32_t rank = 0; const std::uint64_t each : by_rank_)
            own[static_cast<std::uint32_t>(each)] = rank++;
        return wavelet_matrix(own);
    }

    std::uint32_t own_rank(std::uint32_t rank) const {
        if (by_rank_.empty()) return rank;
        return static_cast<std::uint32_t>(std::ranges::lower_bound(by_rank_, std::uint64_t{rank} << 32) -
                                          by_rank_.begin());
    }
    std::uint32_t rank_in_list(std::uint32_t own) const {
        return own < by_rank_.size() ? static_cast<std::uint32_t>(by_rank_[own] >> 32) : own;
    }

    std::size_t first_, end_;
    std::vector<std::uint64_t> by_rank_;  ///< Each rank above its place; empty if the stretch is the whole list.
    wavelet_matrix matrix_;
};

class moving_numbers : public lazy_calls {
public:
    moving_numbers(executor& work, const range_argument& range)
        : work_(work),
          cells_{range.cells(), range.rows(), extent::of(range.rows())},
          sorted_(sort(work, cells_.values)),
          stretches_(stretches_for(ranks_from(sorted_.origins))),
          numbers_(count_numbers(work, std::array<part, 1>{cells_})),
          count_(numbers_) {
        if (cells_.values.types().has(value_type::error))
            count_ = unless_error(*fold_parts(work, fold_kind::minimum, std::array<part, 1>{cells_}), numbers_);
    }

    lazy count() const { return count_; }

    lazy at(lazy place) const {
        const lazy is_inside = precedes(place, numbers_) & !precedes(place, 0);
        const lazy rank =
            ask(question::nth_least, pick(is_inside, plans::call(ops::place_below, place), 0).stored_positions());
        return pick(is_inside, gather(sorted_.keys, rank), unless_error(place, error_code::na));
    }

    lazy count_before(lazy key) const {
        return ask(question::count_below, search(work_, sorted_.keys, earlier_of(key, cell()).stored()));
    }

private:
    static std::vector<std::uint32_t> ranks_from(const slice& origins) {
        std::vector<std::uint32_t> ranks(origins.count);
        for (std::uint32_t rank = 0; const std::uint32_t origin : origins.elements<std::uint32_t>())
            ranks[origin] = rank++;
        return ranks;
    }

    /// Rows whose windows slide are taken in pieces, each with a stretch that stays in the cache.
    std::size_t rows_per_stretch() const {
        const auto& [first, end] = cells_.rows;
        const bool slides = first.step != 0 && end.step != 0;
        return slides ? std::max<std::size_t>(8 * (end.start - first.start) / first.step, 400) : work_.rows();
    }

    std::vector<std::optional<ranked_stretch>> stretches_for(std::span<const std::uint32_t> ranks) const {
        const std::size_t rows = work_.rows(), each = rows_per_stretch();
        std::vector<std::optional<ranked_stretch>> stretches((rows + each - 1) / each);
        parallel_for_each(stretches.size(), [&](std::size_t index) {
            const std::size_t first = std::min(cells_.rows.first.at(index * each), ranks.size() - 1);
            const std::size_t last_row = std::min((index + 1) * each, rows) - 1;
            stretches[index].emplace(ranks, first, std::min(cells_.rows.end.at(last_row), ranks.size()));
        });
        return stretches;
    }

    lazy ask(question asked, const slice& listed) const {
        const slice answers = slice::allocate(element_type::uint32, work_.rows(), buffer::residence::host);
        const std::span<const std::uint32_t> bounds = listed.elements<std::uint32_t>();
        const std::span<std::uint32_t> results = answers.edit<std::uint32_t>();
        parallel_for(results.size(), 4096, [&, each = rows_per_stretch()](std::size_t row, std::size_t last) {
            for (std::size_t count = 0; row < last; row += count) {
                count = std::min(last - row, each - row % each);
                stretches_[row / each]->answer(asked, cells_.rows, row, bounds.subspan(row, count), &results[row]);
            }
        });
        return load(work_, answers);
    }

    executor& work_;
    windowed cells_;
    sorted_keys sorted_;
    std::vector<std::optional<ranked_stretch>> stretches_;
    lazy numbers_, count_;
};

template <class Sorted>
lazy statistic_from(const Sorted& numbers, executor& work, const function& callee, std::span<const argument> others) {
    const order_statistic statistic = statistic_of(callee);
    const auto other = [&](std::size_t index, parameter kind) {
        return lazy{&work,
                    index < others.size() ? work.value_of(others[index]) : work.constant(callee.defaults[index + 1])}
            .coerced(kind);
    };
    return compute(statistic, numbers, other(0, parameter::number), other(1, statistic.last_parameter()));
}

}  // namespace

lazy order_in_range(executor& work, const function& callee, const range_argument& range,
                    std::span<const argument> others) {
    return range.is_fixed() ? statistic_from(fixed_numbers(work, range), work, callee, others)
                            : statistic_from(moving_numbers(work, range), work, callee, others);
}

lazy order_in_groups(executor& work, const function& callee, const slice& values, const grouping& groups,
                     std::span<const argument> others) {
    return statistic_from(grouped_numbers(work, values, groups), work, callee, others);
}

std::optional<term> order_call(executor& work, const operation& call) {
    std::vector<argument> others = call.arguments;
    const auto list = others.begin() + static_cast<std::ptrdiff_t>(statistic_of(call.callee()).range_index());
    const std::optional<range_argument> range = range_argument::of(work, *list);
    others.erase(list);
    if (!range) return std::nullopt;
    return order_in_range(work, call.callee(), *range, others);
}

}  // namespace filldown::plans

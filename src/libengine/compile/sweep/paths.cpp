#include "compile/sweep/paths.hpp"

#include <absl/container/flat_hash_set.h>

#include "compile/term_tracer.hpp"
#include "support/scoped.hpp"

namespace filldown {
namespace {

constexpr std::size_t most_paths_without_example = 256;
/// Whole numbers that lie this close together are likely to be a count or a position.
constexpr double short_span = 64;

struct value_spread {
    std::size_t distinct = 0;
    double least = INFINITY, most = -INFINITY;
    bool is_whole = true;

    explicit value_spread(std::span<const cell> values) {
        absl::flat_hash_set<std::uint64_t> seen;
        for (const cell each : values) {
            distinct += seen.insert(each.bits()).second ? 1 : 0;
            is_whole = is_whole && (each.is_number() ? each.number() == std::floor(each.number()) : !each.is_text());
            if (!each.is_number()) continue;
            least = std::min(least, each.number());
            most = std::max(most, each.number());
        }
    }
};

}  // namespace

cell path_explorer::assume(term value, also others) {
    if (const std::optional<cell> known = terms_.constant_value(value)) return *known;
    const auto forced = std::ranges::find(forced_, value, &assumption::value);
    return assumed_
        .emplace_back(
            assumption{value, forced != forced_.end() ? forced->taken : examples_.of(value)[example_], others})
        .taken;
}

std::optional<cell> path_explorer::assume_unless_number(term value) {
    return unless_number(terms_, value, [&](term kind) { return assume(kind); });
}

bool path_explorer::has_few_values(term value) {
    const value_spread seen(examples_.of(value));
    return 4 * seen.distinct <= examples_.size() || (seen.is_whole && seen.most - seen.least <= short_span);
}

std::vector<cell> path_explorer::alternatives(const assumption& made) {
    if (made.others == also::other_branch) return {true, false};
    std::vector<cell> values;
    if (made.others == also::none) return values;
    const value_spread seen(examples_.of(made.value));
    const double span = seen.most - seen.least;
    for (int step = 1; step < span && span <= std::max(short_span, 8.0 * seen.distinct); ++step)
        values.emplace_back(seen.least + step);
    return values;
}

class path_explorer::search {
public:
    search(path_explorer& paths, std::size_t depth) : paths_(paths), terms_(paths.terms_), depth_(depth) {}

    /// Ends the present path.
    void add(results found) {
        term holds = terms_.constant(true);
        std::vector<assumption> widened;
        for (const assumption& made : std::span(paths_.assumed_).subspan(depth_)) {
            const bool is_new = made.others != also::none && widened_.insert({holds, made.value}).second;
            for (const cell other : is_new ? paths_.alternatives(made) : std::vector<cell>()) {
                untried_.emplace_back(holds, widened).second.push_back({made.value, other});
            }
            if (made.others != also::none) widened.push_back(made);
            holds = with(holds, made);
            if (made.others != also::none) tried_.insert(holds);
        }
        paths_.forget_from(depth_);
        const std::span<const cell> holding = paths_.examples_.of(holds);
        for (std::size_t example = 0; example < holding.size(); ++example)
            is_covered_[example] = is_covered_[example] || holding[example] == cell(true);
        ++count_;
        if (!found) return;
        any_holds_ = terms_.call(ops::either, any_holds_, holds);
        for (std::size_t index = 0; merged_ && index < found->size(); ++index) {
            term& value = (*found)[index];
            if (value != (*merged_)[index]) value = terms_.call(ops::if_else, holds, value, (*merged_)[index]);
        }
        merged_ = std::move(found);
    }

    /// Sets the explorer on a path that has not been taken, if there is one.
    bool turn() {
        paths_.forced_.clear();
        if (const auto next = std::ranges::find(is_covered_, false); next != is_covered_.end()) {
            paths_.example_ = static_cast<std::size_t>(next - is_covered_.begin());
            *next = true;
            return true;
        }
        while (!untried_.empty() && guesses_ < most_paths_without_example) {
            auto [before, forced] = std::move(untried_.back());
            untried_.pop_back();
            if (!tried_.insert(with(before, forced.back())).second) continue;
            paths_.forced_ = std::move(forced);
            return ++guesses_ > 0;
        }
        return false;
    }

    /// If most examples need a path of their own, so will the scenarios.
    bool is_too_varied() const { return count_ - guesses_ > std::max<std::size_t>(is_covered_.size() / 2, 12); }

    results finish() {
        if (merged_) paths_.built_.guard(any_holds_, paths_.place_.corner());
        return std::move(merged_);
    }

private:
    term with(term holds, const assumption& made) {
        const term same = terms_.call(ops::same, made.value, made.taken);
        return terms_.constant_value(holds) == cell(true) ? same : terms_.call(ops::both, holds, same);
    }

    path_explorer& paths_;
    term_graph& terms_;
    std::size_t depth_, count_ = 0, guesses_ = 0;
    std::vector<bool> is_covered_ = std::vector<bool>(paths_.examples_.size());
    term any_holds_ = terms_.constant(false);
    results merged_;
    /// Each is a condition so far, and the values that lead off from it.
    std::vector<std::pair<term, std::vector<assumption>>> untried_;
    absl::flat_hash_set<std::pair<term, term>> widened_;
    absl::flat_hash_set<term> tried_;
};

path_explorer::results path_explorer::merge(std::size_t depth, results first, function_ref<results()> lower) {
    const scoped example(example_, example_);
    const scoped forced(forced_, {});
    const scoped replaying(is_replaying_, true);
    search found(*this, depth);
    found.add(std::move(first));
    while (found.turn()) {
        has_turned_ = true;
        if (specializes_ && found.is_too_varied()) {
            const scoped cautious(is_cautious_, true);
            specializes_ = false;
            return merge(depth, lower(), lower);
        }
        results next;
        try {
            next = lower();
        } catch (const not_vectorizable&) {
            // The scenarios that go this way are recalculated.
        }
        found.add(std::move(next));
    }
    return found.finish();
}

}  // namespace filldown

// Suggestions for a name that was mistyped.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace filldown {

/// How many bytes must be added, dropped, changed or swapped with a neighbour. ASCII letter case does not count.
std::size_t edit_distance(std::string_view left, std::string_view right);

/// Keeps, of the names that it is shown, the one nearest to `typed`, if any is near enough to have been meant.
class nearest_name {
public:
    explicit nearest_name(std::string_view typed);

    void consider(std::string_view candidate);

    /// Empty if none was near.
    const std::string& best() const { return best_; }
    /// "; did you mean X?", or nothing, to end a message with.
    std::string suggestion(std::string_view before = "", std::string_view after = "") const;

private:
    std::string typed_, best_;
    std::size_t distance_to_beat_;
};

}  // namespace filldown

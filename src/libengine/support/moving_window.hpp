// Combines the values in a window that only moves forwards, in constant time a row on average.
#pragma once

#include <cstddef>
#include <vector>

namespace filldown {

/// `Join` is associative, and a default `Summary` changes nothing. A window is a suffix of the values before a pivot,
/// joined to a prefix of those after it; the pivot moves when the window has passed it.
template <class Summary, class Element, class Join>
class moving_window {
public:
    /// `element(position)` gives a value's summary.
    moving_window(Element element, Join join) : element_(element), join_(join) {}

    /// `first_moves` tells whether later windows may begin later than this one.
    Summary over(std::size_t first, std::size_t end, bool first_moves) {
        if (first >= end) return {};
        if (first > pivot_ || end_ == 0) move_pivot(first, first_moves ? end : first);
        for (; end_ < end; ++end_) prefix_ = join_(prefix_, element_(end_));
        return first == pivot_ ? prefix_ : join_(suffixes_[pivot_ - 1 - first], prefix_);
    }

private:
    void move_pivot(std::size_t first, std::size_t pivot) {
        pivot_ = end_ = pivot;
        prefix_ = {};
        suffixes_.resize(pivot - first);
        Summary suffix{};
        for (Summary& kept : suffixes_) kept = suffix = join_(element_(--pivot), suffix);
    }

    Element element_;
    Join join_;
    std::size_t pivot_ = 0, end_ = 0;
    Summary prefix_{};
    std::vector<Summary> suffixes_;
};

template <class Element, class Join>
moving_window(Element element, Join) -> moving_window<decltype(element(0)), Element, Join>;

}  // namespace filldown

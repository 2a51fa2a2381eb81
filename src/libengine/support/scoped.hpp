// A variable that is put back when a scope ends, however it ends.
#pragma once

#include <utility>

namespace filldown {

template <class Type>
class scoped {
public:
    scoped(Type& variable, Type value) : variable_(variable), outer_(std::exchange(variable, std::move(value))) {}
    scoped(const scoped&) = delete;
    ~scoped() { variable_ = std::move(outer_); }

private:
    Type& variable_;
    Type outer_;
};

}  // namespace filldown

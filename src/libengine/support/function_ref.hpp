// A callable passed by reference, so that a function that takes a lambda need not be a template.
#pragma once

#include <type_traits>
#include <utility>

namespace filldown {

template <class Signature>
class function_ref;

template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <class Callable>
    requires(!std::is_same_v<Callable, function_ref> && std::is_invocable_r_v<Result, const Callable&, Arguments...>)
        function_ref(const Callable& callable)
        : callable_(&callable), invoke_([](const void* target, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
          }) {}

    Result operator()(Arguments... arguments) const {
        return invoke_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Result (*invoke_)(const void*, Arguments...);
};

}  // namespace filldown

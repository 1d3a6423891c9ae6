// A non-owning reference to a callable.
#pragma once

#include <type_traits>
#include <utility>

namespace hoplite {

template <class Signature>
class function_ref;

/// Binds to lvalues only, so that it cannot be left pointing at a temporary lambda.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  function_ref() = default;

  template <class F>
  requires(!std::is_same_v<std::remove_cv_t<F>, function_ref> && std::is_invocable_r_v<Result, F&, Args...>)
      function_ref(F& callable)
      : object_(const_cast<std::remove_cv_t<F>*>(&callable)), call_([](void* object, Args... args) -> Result {
          return (*static_cast<F*>(object))(std::forward<Args>(args)...);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

 private:
  void* object_ = nullptr;
  Result (*call_)(void*, Args...) = nullptr;
};

}  // namespace hoplite

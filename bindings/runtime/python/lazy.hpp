// A value that is made at its first use and then lives as long as the process.
#pragma once

#include <atomic>
#include <memory>

namespace bindings {

// Making the value runs Python code, under which no lock may be held. So threads may race to make
// it: the first to finish wins, and the others drop theirs.
template <typename Value>
class Lazy {
 public:
  template <typename Make>
  const Value& get(Make make) {
    if (const Value* made = value_.load(std::memory_order_acquire)) [[likely]]
      return *made;
    return publish(make);
  }

 private:
  template <typename Make>
  [[gnu::noinline]] const Value& publish(Make make) {
    auto made = std::make_unique<Value>(make());
    const Value* winner = nullptr;
    return value_.compare_exchange_strong(winner, made.get()) ? *made.release() : *winner;
  }

  std::atomic<const Value*> value_ = nullptr;
};

}  // namespace bindings

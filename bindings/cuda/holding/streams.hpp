// Keeps what a call has borrowed alive until its stream has passed the call.
#pragma once

#include <atomic>

#include "roles/borrowing.hpp"

namespace bindings {

// One call that puts work on a stream. The GIL is released from its start until finish().
class QueuedWork : Pinned {
 public:
  explicit QueuedWork(Borrower& borrower);
  void finish(bool succeeded);

 private:
  // Whether the loan's own stream is ordered with this work.
  [[nodiscard]] bool is_in_order(const Loan& loan) const;
  void wait_for_other_streams();
  [[noreturn]] void refuse_outside_capture();
  void return_to_python();

  Borrower& borrower_;
  std::optional<ReleasedGil> released_;
  bool has_pushed_context_ = false;
  std::vector<uintptr_t> others_;  // The tensors' streams that it has waited for.
};

// As `call`, for a function that puts work on the stream that the borrower expects.
template <typename Function, typename... Values>
[[gnu::always_inline]] inline auto call_queued(Borrower& borrower, Function entry,
                                               Values... values) {
  const auto function = entry.resolve();
  if (borrower.loans.empty()) [[likely]] {
    const ReleasedGil released;
    return function(values...);
  }
  QueuedWork work(borrower);
  const auto status = function(values...);
  if constexpr (std::is_class_v<decltype(status)>) {
    work.finish(true);
  } else {
    work.finish(static_cast<int>(status) == 0);
  }
  return status;
}

// Between these two, a library only collects this thread's calls. Their work starts at the end.
void begin_group();
void end_group();

// How much is held for streams, or waits to be dropped.
extern const std::atomic<size_t>* pending_loans;
void release_all_passed();

// Drops what the streams have passed. Call it when the program has waited for one.
inline void release_passed() {
  if (*pending_loans != 0) [[unlikely]]
    release_all_passed();
}

}  // namespace bindings

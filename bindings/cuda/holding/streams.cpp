#include "cuda/holding/streams.hpp"

#include <algorithm>

#include "cuda/holding/shared.hpp"
#include "python/text.hpp"

namespace bindings {
namespace {

using holding::Queue;
using holding::shared;

// Asking about an event costs ten times as much as recording one.
constexpr size_t kCallsBetweenLooks = 16;
constexpr size_t kBytesBetweenLooks = size_t{64} << 20;
constexpr size_t kMostIdleQueues = 8;

struct Group {
  size_t depth = 0;
  std::vector<std::pair<uintptr_t, Loans>> calls;  // Each with its stream.
};
// A pointer, since a thread may end inside a group, and then without the GIL.
thread_local Group* open_group = nullptr;

CUstream as_stream(uintptr_t handle) { return reinterpret_cast<CUstream>(handle); }

// Stream 0 is the legacy stream, or else is ordered with it.
bool is_same_stream(uintptr_t given, uintptr_t shown) {
  return shown != 0 && (given == shown || (given == 0 && as_stream(shown) == CU_STREAM_LEGACY));
}

std::optional<CUevent> create_event(CUcontext context) {
  const RelaxedCapture relaxed;
  const PushedContext pushed(context);
  CUevent event = nullptr;
  if (attempt(driver::fn_cuEventCreate, &event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
    return std::nullopt;
  return event;
}

CUcontext context_of(CUstream stream) {
  CUcontext context = nullptr;
  attempt(driver::fn_cuStreamGetCtx, stream, &context);
  return context;
}

// What is left to do where no event can be had.
void wait_here(CUstream stream) {
  const RelaxedCapture relaxed;
  attempt(driver::fn_cuStreamSynchronize, stream);
}

void order(CUstream first, CUstream then) {
  const std::optional<CUevent> event = create_event(context_of(first));
  if (!event || attempt(driver::fn_cuEventRecord, *event, first) != CUDA_SUCCESS ||
      attempt(driver::fn_cuStreamWaitEvent, then, *event, 0) != CUDA_SUCCESS) {
    wait_here(first);
  }
  if (event) attempt(driver::fn_cuEventDestroy, *event);
}

// A handle may come to stand for another stream, and stream 0 does in each thread or context.
std::shared_ptr<Queue> queue_of(CUstream stream) {
  unsigned long long id = 0;
  if (attempt(driver::fn_cuStreamGetId, stream, &id) != CUDA_SUCCESS) return nullptr;
  const std::lock_guard lock(shared->mutex);
  std::shared_ptr<Queue>& queue = shared->queues[id];
  if (!queue) queue = std::make_shared<Queue>();
  return queue;
}

// It takes the loans, unless it fails.
bool enqueue(CUstream stream, Loans& loans) {
  const std::shared_ptr<Queue> queue = queue_of(stream);
  if (!queue) return false;
  const std::lock_guard lock(queue->mutex);
  if (queue->spare_events.empty()) {
    queue->context = context_of(stream);
    attempt(driver::fn_cuCtxGetId, queue->context, &queue->context_id);
    const std::optional<CUevent> made = create_event(queue->context);
    if (!made) return false;
    queue->spare_events.push_back(*made);
  }
  CUevent event = queue->spare_events.back();
  if (attempt(driver::fn_cuEventRecord, event, stream) != CUDA_SUCCESS) return false;
  queue->spare_events.pop_back();
  queue->entries.push_back({event, std::move(loans)});
  ++shared->pending;
  return true;
}

// After a fault of the context, no work is left either.
bool has_passed(const Queue::Entry& entry) {
  const CUresult status = attempt(driver::fn_cuEventQuery, entry.event);
  return status != CUDA_ERROR_NOT_READY && (status < CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED ||
                                            status > CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
}

// The events die with their context, and must not be touched then.
bool has_context(const Queue& queue) {
  unsigned long long id = 0;
  return attempt(driver::fn_cuCtxGetId, queue.context, &id) == CUDA_SUCCESS &&
         id == queue.context_id;
}

// In a busy loop the newest calls have never passed, so a quick look does not ask about them.
size_t count_passed(const Queue& queue, bool is_thorough) {
  const auto& entries = queue.entries;
  size_t count = entries.size() - (is_thorough ? 0 : entries.size() / 4);
  if (has_passed(entries[count - 1])) return count;
  const auto end = entries.begin() + static_cast<ptrdiff_t>(count - 1);
  return std::partition_point(entries.begin(), end, has_passed) - entries.begin();
}

void take_passed(Queue& queue, bool is_thorough, bool keeps_events, std::vector<Loans>& passed) {
  const std::unique_lock lock(queue.mutex, std::try_to_lock);
  if (!lock || (queue.entries.empty() && keeps_events)) return;
  const bool is_alive = has_context(queue);
  const size_t count =
      is_alive && !queue.entries.empty() ? count_passed(queue, is_thorough) : queue.entries.size();
  for (size_t index = 0; index < count; ++index) {
    queue.spare_events.push_back(queue.entries.front().event);
    passed.push_back(std::move(queue.entries.front().loans));
    queue.entries.pop_front();
  }
  shared->pending -= count;
  if (is_alive && (keeps_events || !queue.entries.empty())) return;
  for (CUevent event : std::exchange(queue.spare_events, {})) {
    if (is_alive) attempt(driver::fn_cuEventDestroy, event);
  }
}

// It runs without the GIL, so dropping the result is left to the caller.
std::vector<Loans> take_all_passed(bool is_thorough) {
  std::vector<std::shared_ptr<Queue>> queues;
  {
    const std::lock_guard lock(shared->mutex);
    std::erase_if(shared->queues, [](const auto& each) {
      if (each.second.use_count() != 1) return false;
      const std::lock_guard own(each.second->mutex);
      return each.second->entries.empty() && each.second->spare_events.empty();
    });
    for (const auto& [id, queue] : shared->queues) queues.push_back(queue);
  }
  std::vector<Loans> passed;
  passed.reserve(2 * kCallsBetweenLooks);
  const RelaxedCapture relaxed;
  for (const auto& queue : queues)
    take_passed(*queue, is_thorough, queues.size() <= kMostIdleQueues, passed);
  return passed;
}

std::vector<Loans> take_passed_if_due(size_t bytes) {
  if (shared->pending == 0) return {};
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const size_t calls = shared->calls.load(kRelaxed) + 1;
  bytes += shared->bytes.load(kRelaxed);
  const bool is_due = calls >= kCallsBetweenLooks || bytes >= kBytesBetweenLooks;
  shared->calls.store(is_due ? 0 : calls, kRelaxed);
  shared->bytes.store(is_due ? 0 : bytes, kRelaxed);
  return is_due ? take_all_passed(bytes >= kBytesBetweenLooks) : std::vector<Loans>();
}

}  // namespace

QueuedWork::QueuedWork(Borrower& borrower) : borrower_(borrower) {
  look_for_driver();
  released_.emplace();
  if (borrower.first_tensor == 0) return;
  adopt_context(borrower.first_tensor);
  if (CUcontext other = borrower.follows_tensors ? other_context(borrower.first_tensor) : nullptr)
    has_pushed_context_ = attempt(driver::fn_cuCtxPushCurrent, other) == CUDA_SUCCESS;
  // Who gives a stream has also said what it waits for.
  if (borrower.work != Work::GivenStream) wait_for_other_streams();
}

void QueuedWork::return_to_python() {
  if (CUcontext popped = nullptr; has_pushed_context_) attempt(driver::fn_cuCtxPopCurrent, &popped);
  released_.reset();
}

bool QueuedWork::is_in_order(const Loan& loan) const {
  return loan.stream == kAnyStream || is_same_stream(borrower_.stream, loan.stream) ||
         std::ranges::count(others_, loan.stream) != 0;
}

// The work would run once and at once, and the graph would lack it.
void QueuedWork::refuse_outside_capture() {
  return_to_python();
  borrower_.argument = -1;
  refuse("the tensors' stream is being captured, but the library works on another; set its stream");
}

void QueuedWork::wait_for_other_streams() {
  CUstream stream = as_stream(borrower_.stream);
  for (const Loan& loan : borrower_.loans) {
    if (loan.stream == 0 || is_in_order(loan)) continue;
    if (is_capturing(as_stream(loan.stream))) {
      if (borrower_.work != Work::OwnStream) continue;
      if (!is_capturing(stream) ||
          holding::capturing_graph(stream) != holding::capturing_graph(as_stream(loan.stream)))
        refuse_outside_capture();
    } else if (is_capturing(stream)) {
      continue;
    }
    order(as_stream(loan.stream), stream);
    others_.push_back(loan.stream);
  }
}

// A library frees a tensor in the order of its own stream, so work there needs no hold.
void QueuedWork::finish(bool succeeded) {
  Loans& loans = borrower_.loans;
  if (!succeeded || !borrower_.has_lasting_loans()) return return_to_python();
  if (open_group != nullptr) {
    return_to_python();
    open_group->calls.emplace_back(borrower_.stream, std::move(loans));
    return;
  }
  CUstream stream = as_stream(borrower_.stream);
  for (const uintptr_t other : others_) order(stream, as_stream(other));
  if (is_capturing(stream)) {
    CUgraph graph = holding::capturing_graph(stream);
    return_to_python();
    if (graph != nullptr) holding::hold_in_graph(graph, holding::lasting_objects(loans));
    return;
  }
  size_t bytes = 0;
  bool needs_hold = false;
  for (const Loan& loan : loans) {
    if (loan.ends_with_call || is_in_order(loan)) continue;
    needs_hold = true;
    bytes += std::min(loan.memory.room, kBytesBetweenLooks);
  }
  // A buffer's export ends with the call, so it stays behind.
  std::vector<Ref> brief;
  for (Loan& loan : loans) {
    if (needs_hold && loan.ends_with_call) brief.push_back(std::move(loan.object));
  }
  if (needs_hold && !enqueue(stream, loans)) wait_here(stream);
  std::vector<Loans> passed = take_passed_if_due(bytes);
  return_to_python();
  holding::drop(std::move(passed));
}

void begin_group() {
  if (open_group == nullptr) open_group = new Group;
  ++open_group->depth;
}

void end_group() {
  if (open_group == nullptr || --open_group->depth != 0) return;
  const std::unique_ptr<Group> group(std::exchange(open_group, nullptr));
  for (auto& [stream, loans] : group->calls) {
    Borrower borrower(nullptr);
    borrower.expect(Work::GivenStream, stream);
    for (Loan& loan : loans) borrower.add(std::move(loan));
    QueuedWork(borrower).finish(true);
  }
}

void release_all_passed() {
  look_for_driver();
  holding::drop_orphans();
  std::vector<Loans> passed;
  {
    const ReleasedGil released;
    passed = take_all_passed(true);
  }
  holding::drop(std::move(passed));
}

}  // namespace bindings

#include "roles/callbacks.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "python/buffers.hpp"
#include "roles/borrowing.hpp"
#include "structs/conversion.hpp"

namespace bindings {

using Form = CallbackArgument::Form;
using Lifetime = CallbackType::Lifetime;

struct CallbackTarget {
  Ref callable;
  Ref user_data;  // What the callable gets, or the buffer that `raw_data` points into.
  void* address = nullptr;
  void* raw_data = nullptr;
  std::atomic<bool> runs_once = false;
};

namespace {

// A callback with no user data runs within the call that takes it, on the same thread.
thread_local uintptr_t ticket_of_current_call = 0;

class Targets {
 public:
  uintptr_t add(std::shared_ptr<CallbackTarget> target) {
    const std::lock_guard lock(mutex_);
    by_ticket_.emplace(++last_ticket_, std::move(target));
    return last_ticket_;
  }

  // Dropping the result runs Python code, so that is left to the caller, outside the lock.
  std::shared_ptr<CallbackTarget> take(uintptr_t ticket, bool withdraws) {
    const std::lock_guard lock(mutex_);
    const auto found = by_ticket_.find(ticket);
    if (found == by_ticket_.end()) return nullptr;
    std::shared_ptr<CallbackTarget> target = found->second;
    if (withdraws || target->runs_once) by_ticket_.erase(found);
    return target;
  }

 private:
  Mutex mutex_;
  std::unordered_map<uintptr_t, std::shared_ptr<CallbackTarget>> by_ticket_;
  uintptr_t last_ticket_ = 0;
};

// Never freed: at exit there is no interpreter left to take the references back.
Targets& targets = *new Targets;

void** user_data_slot(const CallbackType& type, void** arguments) {
  const auto found = std::ranges::find(type.arguments, Form::UserData, &CallbackArgument::form);
  if (found == type.arguments.end()) return nullptr;
  return static_cast<void**>(arguments[found - type.arguments.begin()]);
}

Ref python_argument(const CallbackArgument& argument, void** rest, const CallbackTarget& target) {
  if (argument.form == Form::UserData) return target.user_data;
  if (argument.form == Form::Value) return decode(argument.codec, rest[0]);
  const char* pointer = load<const char*>(rest[0]);
  if (pointer == nullptr) return Ref::none();
  if (argument.form == Form::Pointee) return decode(argument.codec, pointer);
  const auto size = static_cast<Py_ssize_t>(load<size_t>(rest[1]));
  return Ref::own(PyBytes_FromStringAndSize(pointer, size));
}

}  // namespace

// Withdraws its callback when it goes, unless the callback is left to withdraw itself.
class Ticket : public Keepsake, Pinned {
 public:
  explicit Ticket(const std::shared_ptr<CallbackTarget>& target)
      : number_(targets.add(target)), target_(target) {}
  ~Ticket() override { targets.take(number_, true); }

  [[nodiscard]] uintptr_t number() const { return number_; }
  void leave() { number_ = 0; }
  void leave_if_it_runs_once() {
    if (target_->runs_once) leave();
  }

 private:
  uintptr_t number_;
  std::shared_ptr<CallbackTarget> target_;
};

namespace {

Ref capsule_of(const std::shared_ptr<Ticket>& ticket, const char* name) {
  const auto drop = [](PyObject* capsule) {
    delete static_cast<std::shared_ptr<Ticket>*>(
        PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
  };
  auto share = std::make_unique<std::shared_ptr<Ticket>>(ticket);
  Ref capsule = Ref::own(PyCapsule_New(share.get(), name, drop));
  std::ignore = share.release();
  return capsule;
}

// What a struct's fields stand for, if they hold a trampoline and a ticket.
std::shared_ptr<CallbackTarget> target_in(const std::byte* item, const FieldCallback& fields) {
  if (load<void*>(item + fields.function_offset) != fields.trampoline()) return nullptr;
  auto target = targets.take(load<uintptr_t>(item + fields.data_offset), false);
  return target && target->callable ? target : nullptr;
}

// The user data that was set before the callable.
Ref plain_user_data(Struct& self, const std::byte* slot) {
  const HeldPointer pointer = held_pointer_of(self, slot);
  PyObject* held = pointer.held.get();
  if (held != nullptr && find_struct(held) != nullptr) return pointer.held;
  if (held != nullptr && PyMemoryView_Check(held)) {
    // A buffer is held through a view of all of it. Any other view is the user's own.
    PyObject* base = PyMemoryView_GET_BASE(held);
    Buffer whole;
    if (base != nullptr) whole.acquire(base);
    const bool is_whole =
        base != nullptr && std::cmp_equal(whole.size(), PyMemoryView_GET_BUFFER(held)->len);
    return Ref::share(is_whole ? base : held);
  }
  return pointer.address != nullptr ? make_int(pointer.address) : Ref::none();
}

// An interrupt belongs to the program, and not to the callback that happened to be running. Python
// raises it at the next instruction of the main thread.
bool raise_later() {
  if (!os::is_main_thread()) return false;
  const auto restore = [](void* error) {
    raise_error(Ref::own(static_cast<PyObject*>(error)));
    return -1;
  };
  PyObject* error = take_error().release();
  return Py_AddPendingCall(restore, error) == 0 || restore(error) == 0;
}

}  // namespace

UntypedCallback::UntypedCallback(const CallbackType& type, void* trampoline, Installed& installed,
                                 PyObject* callback, uint64_t stream)
    : type_(type),
      trampoline_(trampoline),
      installed_(installed),
      stream_(stream),
      outer_ticket_(ticket_of_current_call) {
  if (PyCallable_Check(callback) != 0) {
    callable_ = callback;
  } else if (callback == Py_None || is_int_like(callback)) {
    function_ = reinterpret_cast<void*>(to_cell(callback, kWidthOf<uintptr_t>));
  } else {
    fail_type("a callable or an address", callback);
  }
}

void* UntypedCallback::prepare(PyObject* user_data) {
  const auto target = std::make_shared<CallbackTarget>();
  if (callable_ != nullptr) {
    target->callable = Ref::share(callable_);
    target->user_data = Ref::share(user_data);
  } else {
    const KeptAddress data = keep_address(user_data);
    target->address = function_;
    target->raw_data = data.address;
    buffer_ = target->user_data = data.keeper;
    // A ticket keeps a buffer alive beyond the call. Only a trampoline sees that it has run once.
    const bool must_be_seen = type_.holds_gil || (data.keeper && type_.lifetime != Lifetime::call &&
                                                  type_.lifetime != Lifetime::until);
    if (!must_be_seen && data.keeper) ticket_ = std::make_shared<Ticket>(target);
    if (!must_be_seen || function_ == nullptr) return data.address;
  }
  ticket_ = std::make_shared<Ticket>(target);
  target->runs_once = type_.lifetime == Lifetime::once ||
                      (type_.lifetime == Lifetime::stream &&
                       !type_.graph_keeps(stream_, capsule_of(ticket_, nullptr)));
  function_ = trampoline_;
  if (type_.lifetime == Lifetime::replaced) {
    replaced_ = installed_.exchange(ticket_->number());
  } else {
    ticket_of_current_call = ticket_->number();
  }
  return reinterpret_cast<void*>(ticket_->number());
}

UntypedCallback::~UntypedCallback() {
  ticket_of_current_call = outer_ticket_;
  if (replaced_) installed_ = *replaced_;
}

void UntypedCallback::finish(bool succeeded) {
  if (!succeeded) return;
  if (type_.lifetime != Lifetime::replaced)
    return ticket_ ? ticket_->leave_if_it_runs_once() : void();
  targets.take(ticket_ ? std::exchange(replaced_, {}).value_or(0) : installed_.exchange(0), true);
  if (ticket_) ticket_->leave();
}

std::shared_ptr<Keepsake> UntypedCallback::keepsake() const { return ticket_; }

Arrival::Arrival(const CallbackType& type, void** arguments, const Installed& installed)
    : type_(type), arguments_(arguments) {
  if (!visit_) return;
  void** slot = user_data_slot(type, arguments);
  target_ = targets.take(slot != nullptr                       ? reinterpret_cast<uintptr_t>(*slot)
                         : type.lifetime == Lifetime::replaced ? installed.load()
                                                               : ticket_of_current_call,
                         false);
  if (target_ && slot != nullptr) *slot = target_->raw_data;
}

Arrival::~Arrival() = default;

void* Arrival::address() const { return target_ ? target_->address : nullptr; }

void Arrival::run_callable(void* result) const {
  if (!target_) return;
  if (PyErr_CheckSignals() != 0 && !raise_later()) PyErr_WriteUnraisable(nullptr);
  const bool succeeded = guarded(false, [&] {
    const Ref list = make_list(type_.arguments.size(), [&](size_t index) {
      return python_argument(type_.arguments[index], arguments_ + index, *target_);
    });
    const Ref arguments = Ref::own(PyList_AsTuple(list.get()));
    const Ref returned = Ref::own(without_unwinding(
        [&] { return PyObject_Call(target_->callable.get(), arguments.get(), nullptr); }));
    Holdings none;
    if (type_.result)
      encode(*type_.result, returned.get(), static_cast<std::byte*>(result), 0, none);
    return true;
  });
  if (succeeded || (PyErr_ExceptionMatches(PyExc_Exception) == 0 && raise_later())) return;
  PyErr_WriteUnraisable(target_->callable.get());
}

Ref read_callback_field(const std::byte* item, const Field& field) {
  const std::shared_ptr<CallbackTarget> target = target_in(item, *field.callback);
  if (!target) return {};
  return field.offset == field.callback->data_offset ? target->user_data : target->callable;
}

bool write_callback_field(Struct& self, std::byte* item, const Field& field, PyObject* value) {
  const FieldCallback& fields = *field.callback;
  std::byte* data = item + fields.data_offset;
  const std::shared_ptr<CallbackTarget> former = target_in(item, fields);
  const bool is_data = field.offset == fields.data_offset;
  if (is_data ? !former : PyCallable_Check(value) == 0) {
    if (!former) return false;
    // A C function gets no ticket, and no Python object either.
    to_cell(value, kWidthOf<uintptr_t>);
    PyObject* given = former->user_data.get();
    const KeptAddress kept = PyLong_Check(given) || PyObject_CheckBuffer(given) != 0
                                 ? keep_address(given)
                                 : KeptAddress();
    overwrite(self, data, &kept.address, sizeof(void*),
              kept.keeper ? Holdings{{0, kept.keeper}} : Holdings());
    return false;
  }
  const auto target = std::make_shared<CallbackTarget>();
  target->callable = is_data ? former->callable : Ref::share(value);
  target->user_data = is_data  ? Ref::share(value)
                      : former ? former->user_data
                               : plain_user_data(self, data);
  const auto ticket = std::make_shared<Ticket>(target);
  const uintptr_t number = ticket->number();
  overwrite(self, data, &number, sizeof number, {{0, capsule_of(ticket, kOutlivesCall)}});
  store(item + fields.function_offset, fields.trampoline());
  return true;
}

}  // namespace bindings

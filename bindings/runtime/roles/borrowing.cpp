#include "roles/borrowing.hpp"

#include <algorithm>
#include <array>

#include "python/text.hpp"
#include "structs/struct.hpp"

namespace bindings {
namespace {

// A loan is a reference and no export. Or else a bytearray could not be resized after a
// synchronisation that these modules do not see. Empty where only the export holds the memory, as
// for a class with __buffer__.
Ref exporter_of(const Py_buffer& view) {
  PyObject* owner = view.obj;
  while (owner != nullptr && PyMemoryView_Check(owner) && PyMemoryView_GET_BASE(owner) != nullptr)
    owner = PyMemoryView_GET_BASE(owner);
  return Ref::share(owner != nullptr && PyObject_CheckBuffer(owner) != 0 ? owner : nullptr);
}

std::array<std::vector<Loan>*, 32> spare_loans;
size_t spare_count = 0;

}  // namespace

void Loans::push_back(Loan&& loan) {
  if (empty()) all_ = spare_count != 0 ? spare_loans[--spare_count] : new std::vector<Loan>;
  all_->push_back(std::move(loan));
}

void Loans::release() {
  constexpr size_t kFew = 16;
  all_->clear();
  if (!kRecycles || spare_count == spare_loans.size() || all_->capacity() > kFew)
    return delete all_;
  spare_loans[spare_count++] = all_;
}

void Borrower::add(Loan&& loan) {
  if (loan.slot == 0) loan.slot = static_cast<size_t>(-2 - argument);  // Unlike any offset.
  loans.push_back(std::move(loan));
}

bool Borrower::has_lasting_loans() const {
  return !std::ranges::all_of(loans, &Loan::ends_with_call);
}

void Borrower::buffer(PyObject* object, const Py_buffer& view, MemoryUse use) {
  if (checks_ != nullptr && use.is_sized && use.rows == Rows::Dense && view.ndim > 1 &&
      PyBuffer_IsContiguous(&view, 'C') == 0) {
    refuse("expected an array in row-major order; pass numpy.ascontiguousarray() of it");
  }
  if (use.is_written) require_writable(view, use.is_strict || checks_ != nullptr);
  if (!outlasts_call()) return;
  Ref exporter = exporter_of(view);
  add({exporter ? std::move(exporter) : keep_buffer(object).keeper,
       {view.buf, static_cast<size_t>(view.len)}});
}

Memory Borrower::tensor_or_buffer(PyObject* object, MemoryUse use) {
  const std::optional<Memory> memory = tensor(object, use);
  return memory ? *memory : address_or_buffer(object, use);
}

Memory Borrower::address_or_buffer(PyObject* object, MemoryUse use) {
  KeptAddress kept = keep_address(object);
  if (!kept.keeper) return {kept.address, SIZE_MAX};
  buffer(object, *view_kept_by(kept.keeper.get()), use);
  add({.object = std::move(kept.keeper), .ends_with_call = true});
  return {kept.address, kept.size};
}

void Borrower::holdings(const Holdings& holdings) {
  for (const auto& [offset, held] : holdings) {
    PyObject* object = held.get();
    const size_t slot = offset + 1;
    const bool is_callback = PyCapsule_IsValid(object, kOutlivesCall) != 0;
    if (!outlasts_call()) {
      // No rule says when the library is done with it.
      if (is_callback && PyCapsule_GetContext(object) == nullptr)
        PyCapsule_SetContext(object, Py_NewRef(object));
    } else if (const Py_buffer* view = view_kept_by(object)) {
      const Ref exporter = exporter_of(*view);
      add({exporter ? exporter : held, {view->buf, static_cast<size_t>(view->len)}, 0, slot});
    } else if (const Struct* pointee = find_struct(object);
               is_callback || (pointee != nullptr && pointee->field == nullptr &&
                               (pointee->is_foreign || !pointee->layout().fields.empty()))) {
      // The library copies a struct's lists and its kernel arguments at once.
      add({.object = held, .slot = slot});
    }
  }
}

void refuse_boxed_address(PyObject* object) {
  if (is_boxed_integer(object)) fail_type("memory, or an address as a plain int", object);
}

Ref holding_loans(Ref result, const Borrower& borrower) {
  if (!result) return result;
  Struct& self = as_struct(result);
  Holdings holdings;
  for (const Loan& loan : borrower.loans) {
    const auto [address, room] = loan.memory;
    if (address == nullptr) continue;
    size_t offset = self.info->size / sizeof address * sizeof address;
    // An opaque struct does not show the pointer, and holds it at its start.
    while (offset != 0 && load<void*>(self.data + (offset -= sizeof address)) != address) continue;
    // A tensor is held as its bytes, so that a copy can be checked against them.
    holdings.push_back({offset, gives_buffer(loan.object.get())
                                    ? keep_buffer(loan.object.get()).keeper
                                    : foreign_struct(bytes_class().type, bytes_class(), address,
                                                     room, loan.object)});
  }
  hold(self, holdings);
  return result;
}

}  // namespace bindings

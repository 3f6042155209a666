// Where an intercepted call goes: to the library, or to a fake.
#pragma once

#include "hook/description.hpp"

namespace bindings::hook {

// `answer(library, index, arguments, result, is_own)` gets the addresses of a call, and tells
// whether it has answered it. None ends that. What it raises where no Python code called goes into
// the list `errors`. It needs the GIL.
void set_fake(PyObject* answer, PyObject* errors);
// Handles and addresses that a fake made, and that no longer stand for anything.
void set_stale(uint64_t first, uint64_t end);

// Whether a fake answers, or has left handles behind that must not reach a real library.
bool is_faking();
bool has_faked();

int& own_calls();
void perform(const Invocation& invocation);
// The code of a status, which may be the first field of a struct.
int status_of(const Invocation& invocation);

}  // namespace bindings::hook

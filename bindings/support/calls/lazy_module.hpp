// Has a module make its classes and enums at their first use, so that importing it is quick.
//
// The interpreter reads attributes fastest from a plain module that has no __getattr__. So this is
// done by a subclass, and only until the module is in real use: then all is made at once, and the
// module becomes a plain one.
#pragma once

#include "calls/module.hpp"

namespace bindings {

void make_lazy(PyObject* module);

const Attribute* find_attribute(std::string_view name);
// The surface that has this module's name, or null.
Surface* surface_of(PyObject* module);

}  // namespace bindings

// What a hand-written module over the driver does when it is imported.
#pragma once

#include "driver/api.hpp"
#include "objects/classes.hpp"

namespace bindings {

inline int connect_to_driver(PyObject* /*module*/) {
  return guarded(-1, [] {
    check(driver::table.connect());
    Ref::own(PyImport_ImportModule(BINDINGS_PACKAGE ".driver"));
    load_root_classes();
    return 0;
  });
}

}  // namespace bindings

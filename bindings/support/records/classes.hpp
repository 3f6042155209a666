// The Python classes of records.
#pragma once

#include "records/record.hpp"

namespace bindings {

struct RecordRoots {
  PyTypeObject* any;
  PyTypeObject* single;
  PyTypeObject* array;
};
const RecordRoots& record_roots();

Ref make_record_class(Class& info);
// The descriptor of a record class, or of the one that `type` derives from. Throws for a root.
const Class& record_descriptor(PyTypeObject* type);

}  // namespace bindings

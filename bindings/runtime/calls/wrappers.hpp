// All that a generated wrapper may use.
#pragma once

#include "calls/call.hpp"
#include "calls/questions.hpp"
#include "loader/table.hpp"
#include "roles/arrays.hpp"
#include "roles/callbacks.hpp"
#include "roles/options.hpp"
#include "roles/pointers.hpp"
#include "roles/results.hpp"
#include "roles/rooms.hpp"
#include "roles/structs.hpp"
#include "roles/typed_values.hpp"
#include "roles/values.hpp"
#include "values/enums.hpp"

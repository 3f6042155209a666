// All that a generated wrapper may use.
#pragma once

#include "calls/call.hpp"
#include "loader/table.hpp"
#include "roles/arrays.hpp"
#include "roles/callbacks.hpp"
#include "roles/options.hpp"
#include "roles/pointers.hpp"
#include "roles/records.hpp"
#include "roles/results.hpp"
#include "roles/rooms.hpp"
#include "roles/typed_values.hpp"
#include "roles/values.hpp"

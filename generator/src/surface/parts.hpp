// The parts of a surface. Each adds to the view's plan, and may read what those above it added.
#pragma once

#include "surface/view.hpp"

namespace bindgen::surface {

void plan_enums(View& view);
void plan_classes(View& view);
void plan_exceptions(View& view);
void plan_functions(View& view);

// Fills in the fields of a struct's class, and what goes with them.
void plan_fields(View& view, const Record& record, Class& plan);
// The same for its callback, and for the steps that inspect it.
void plan_pointers(View& view, const Record& record, Class& plan);

// Adds the type of a callback to the plan, and gives the annotation of a callable for it.
std::string plan_callback(View& view, const api::Callback& callback, CallbackType type);

}  // namespace bindgen::surface

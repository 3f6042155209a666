#include "api/callbacks.hpp"

#include <algorithm>

#include "api/parameters.hpp"

namespace bindgen::api {
namespace {

using Kind = Type::Kind;

CallbackArgument callback_argument(const Context& context, const std::vector<Type>& parts,
                                   size_t index) {
  using Form = CallbackArgument::Form;
  const Type& type = parts[index];
  if (type.is(Kind::Pointer) && type.target().name == "char" && index + 1 < parts.size() &&
      parts[index + 1].name == "size_t") {
    return {Form::SizedText, type};
  }
  if (type.is(Kind::Pointer) && context.category(type.target()) == Category::Struct) {
    return {Form::Pointee, type.target()};
  }
  return {Form::Value, type};
}

}  // namespace

bool Callback::takes_user_data() const {
  return std::ranges::count(arguments, CallbackArgument::Form::UserData, &CallbackArgument::form) !=
         0;
}

Callback describe_callback(const Context& context, const Type& type, bool has_user_data) {
  if (!context.is_function_pointer(type)) throw Misfit{"it is no function pointer"};
  const Type signature = context.model.resolve(context.model.resolve(type).target());
  Callback callback{.result = signature.target()};
  for (size_t index = 1; index < signature.parts.size(); ++index) {
    const Type& part = signature.parts[index];
    const bool is_user_data =
        has_user_data && !callback.takes_user_data() && context.category(part) == Category::Address;
    callback.arguments.push_back(is_user_data
                                     ? CallbackArgument{CallbackArgument::Form::UserData, part}
                                     : callback_argument(context, signature.parts, index));
  }
  if (context.category(callback.result) > Category::Enum) throw Misfit{"it returns no number"};
  return callback;
}

}  // namespace bindgen::api

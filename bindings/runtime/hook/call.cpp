#include "hook/call.hpp"

#include <array>
#include <bit>
#include <charconv>

#include "python/items.hpp"
#include "python/numbers.hpp"

namespace bindings::hook {
namespace {

class Line {
 public:
  Line() { text_.reserve(256); }

  Line& operator<<(std::string_view piece) {
    text_ += piece;
    return *this;
  }

  template <typename Number, typename... Options>
  Line& number(Number value, Options... options) {
    std::array<char, 32> digits{};
    return *this << std::string_view(
               digits.data(), std::to_chars(digits.begin(), digits.end(), value, options...).ptr);
  }

  // Terminals act on control characters, and a text that was cut may end within a character.
  Line& escaped(std::string_view text, std::string_view special = "") {
    while (!text.empty()) {
      const auto byte = static_cast<unsigned char>(text[0]);
      const size_t length = printable_length(text);
      if (special.find(text[0]) != std::string_view::npos) *this << "\\";
      if (length != 0) {
        *this << text.substr(0, length);
      } else if (byte == '\n') {
        *this << "\\n";
      } else {
        (*this << (byte < 16 ? "\\x0" : "\\x")).number(byte, 16);
      }
      text.remove_prefix(std::max<size_t>(length, 1));
    }
    return *this;
  }

  Line& operator<<(const Values& values) {
    for (const Value& each : values) {
      *this << (&each != values.data() ? ", " : "") << each.name << (*each.name != 0 ? "=" : "")
            << each;
    }
    return *this;
  }

  Line& operator<<(const Value& value) {
    using enum Value::Kind;
    if (value.kind == Text) return (*this << "\"").escaped(value.text, "\"\\") << "\"";
    if (!value.text.empty()) return escaped(value.text);
    switch (value.kind) {
      case Bool: return *this << (value.bits != 0 ? "true" : "false");
      case Signed: return number(static_cast<int64_t>(value.bits));
      case Float: return number(std::bit_cast<double>(value.bits), std::chars_format::general, 7);
      case Handle: return (*this << "0x").number(value.bits, 16);
      case List: return *this << "[" << value.items << "]";
      case Struct: return *this << "{" << value.items << "}";
      case Words: return *this << "<" << value.items << ">";
      case More:
        return value.bits != 0 ? (*this << "... ").number(value.bits) << " more" : *this << "...";
      default: return number(value.bits);
    }
  }

  std::string take() { return std::move(text_); }

 private:
  // Of the UTF-8 character at the start. Zero for a control character, or where there is none.
  static size_t printable_length(std::string_view text) {
    const auto at = [&](size_t index) { return static_cast<unsigned char>(text[index]); };
    const auto length = static_cast<size_t>(std::countl_one(at(0)));
    if (length == 0) return at(0) >= ' ' && at(0) != 0x7f ? 1 : 0;
    if (length == 1 || length > std::min<size_t>(text.size(), 4)) return 0;
    uint32_t code = at(0) & (0x7fU >> length);
    for (size_t index = 1; index < length; ++index) {
      if (std::countl_one(at(index)) != 1) return 0;
      code = code << 6 | (at(index) & 0x3fU);
    }
    constexpr std::array<uint32_t, 3> kLowest{0xa0, 0x800, 0x10000};
    // These break the line, or reorder it.
    const bool breaks_line =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code >= kLowest[length - 2] && code < 0x110000 && code >> 11 != 0x1b && !breaks_line
               ? length
               : 0;
  }

  std::string text_;
};

Ref lenient_str(std::string_view text) {
  return Ref::own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

Ref dict_of(const Values& values, PyObject* name_number);

Ref object_of(const Value& value, PyObject* name_number) {
  using enum Value::Kind;
  switch (value.kind) {
    case Bool: return make_bool(value.bits != 0);
    case Float: return Ref::own(PyFloat_FromDouble(std::bit_cast<double>(value.bits)));
    case Text: return lenient_str(value.text);
    case Struct: return dict_of(value.items, name_number);
    case More: return Ref::share(Py_Ellipsis);
    case List:
    case Words:
      return make_list(value.items.size(),
                       [&](size_t index) { return object_of(value.items[index], name_number); });
    default: break;
  }
  Ref number = make_int(value.bits, value.kind == Signed);
  if (value.text.empty()) return number;
  return call_object(name_number, {number.get(), lenient_str(value.text).get()});
}

Ref dict_of(const Values& values, PyObject* name_number) {
  Ref dict = Ref::own(PyDict_New());
  for (const Value& each : values) {
    check(PyDict_SetItemString(dict.get(), *each.name != 0 ? each.name : "...",
                               object_of(each, name_number).get()));
  }
  return dict;
}

}  // namespace

std::string line_of(const Call& call) {
  Line line;
  if (call.thread != os::main_thread_id()) (line << "[thread ").number(call.thread) << "] ";
  if (const std::string_view file = call.site.file; !file.empty()) {
    (line.escaped(file.substr(file.find_last_of("/\\") + 1)) << ":").number(call.site.line) << "  ";
  }
  line << call.function << "(" << call.arguments << ")";
  if (call.returned || !call.results.empty()) line << " -> ";
  if (call.returned) line << *call.returned << (call.results.empty() ? "" : ", ");
  line << call.results;
  if (const int64_t micros = (call.duration + 500) / 1000; call.duration != 0) {
    const bool is_long = micros >= 10'000;
    (line << "  ").number(is_long ? micros / 1000 : micros) << (is_long ? " ms" : " µs");
  }
  if (!call.reason.empty()) (line << "  # ").escaped(call.reason);
  return (line << "\n").take();
}

Ref to_python(const Call& call, PyObject* name_number) {
  std::string line = line_of(call);
  line.pop_back();
  return Ref::own(Py_BuildValue(
      "ssOOOOOOiKddO", call.library, call.function, dict_of(call.arguments, name_number).get(),
      (call.returned ? object_of(*call.returned, name_number) : Ref::none()).get(),
      dict_of(call.results, name_number).get(), make_bool(call.has_failed).get(),
      lenient_str(call.reason).get(), lenient_str(call.site.file).get(), call.site.line,
      static_cast<unsigned long long>(call.thread), static_cast<double>(call.start) * 1e-9,
      static_cast<double>(call.duration) * 1e-9, lenient_str(line).get()));
}

}  // namespace bindings::hook

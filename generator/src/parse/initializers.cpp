#include "parse/initializers.hpp"

#include <bit>

#include "base/text.hpp"
#include "parse/macros.hpp"

namespace bindgen {

void read_initializer(const Initializer& initializer, const std::string& includes,
                      const std::vector<std::string>& arguments, Model& model) {
  using Kind = Type::Kind;
  const Type named{.kind = model.typedefs.contains(initializer.type) ? Kind::Typedef : Kind::Record,
                   .name = initializer.type};
  const auto record = model.records.find(model.resolve(named).name);
  if (record == model.records.end()) return;  // The rule matches nothing, which is told later.
  std::string source = includes;
  std::vector<std::string> probes;
  for (const Field& field : record->second.fields) {
    probes.push_back("BINDGEN_FIELD_" + field.name);
    source += "#define " + probes.back() + " ((" + model.spell(named) + ")" + initializer.macro +
              ")." + field.name + "\n";
  }
  MacroProbe probe = probe_macros(source, arguments, probes);
  for (Field& field : record->second.fields) {
    const MacroValue& value = probe.values["BINDGEN_FIELD_" + field.name];
    if (value.number.empty() || field.bits != 0 || field.shares_storage) {
      throw Error(initializer.rule, initializer.macro + " gives " + initializer.type + "." +
                                        field.name + " no plain number");
    }
    const int64_t bits = value.is_integer ? *parse_integer(value.number)
                         : field.type.size == sizeof(float)
                             ? std::bit_cast<int32_t>(std::stof(value.number))
                             : std::bit_cast<int64_t>(std::stod(value.number));
    if (bits != 0) field.initial = bits;
  }
}

}  // namespace bindgen

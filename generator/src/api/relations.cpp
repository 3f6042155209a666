#include "api/relations.hpp"

#include <algorithm>

namespace bindgen::api {
namespace {

using Plain = shape::Plain;

bool is_list(const Parameter& each) { return each.is<shape::Many>(Direction::In); }
bool is_in_out(const Parameter& each) { return each.is<shape::One>(Direction::InOut); }

class Relations {
 public:
  explicit Relations(Function& function) : function_(function), all_(function.parameters) {}

  std::optional<Conflict> run() {
    for (size_t index = 0; index < all_.size(); ++index) {
      if (std::string reason = check(all_[index]); !reason.empty()) return Conflict{index, reason};
    }
    function_.order.clear();
    for (size_t index = 0; index < all_.size(); ++index) visit(index);
    return std::nullopt;
  }

 private:
  [[nodiscard]] size_t index_of(const std::string& name) const {
    return std::ranges::find(all_, name, &Parameter::name) - all_.begin();
  }

  // A name that no parameter has gives one that fits nothing.
  [[nodiscard]] const Parameter& named(const std::string& name) const {
    static const Parameter kNone{.shape = shape::KernelArguments{}};
    return index_of(name) < all_.size() ? all_[index_of(name)] : kNone;
  }

  // Gives `name` that of the only parameter which fits.
  template <typename Test>
  bool find_only(Test fits, std::string& name) const {
    if (std::ranges::count_if(all_, fits) != 1) return false;
    name = std::ranges::find_if(all_, fits)->name;
    return true;
  }

  // A struct's count is checked when all is converted, so it may name the fields of any struct.
  [[nodiscard]] bool can_count(const std::string& name, const Parameter& counted) const {
    const Parameter& counter = named(name.substr(0, name.find('.')));
    if (counted.is<shape::Operand>()) return counter.is_plain();
    if (counter.name != name) return counted.is<shape::Struct>() && counter.is<shape::Struct>();
    if (counter.is_address()) return counter.named_in_formulas().empty();
    const auto* supplied = counter.as<shape::Supplied>();
    return (counter.is_a(Plain::kNumber) || counter.is_a(Plain::kHandle) || is_in_out(counter) ||
            (supplied != nullptr && supplied->value)) &&
           counter.extent.count.empty();
  }

  // What the parameter lacks, or nothing.
  std::string check(Parameter& parameter) {
    std::string lack = check_extent(parameter);
    if (lack.empty() && parameter.lifetime) lack = check_lifetime(*parameter.lifetime);
    if (!lack.empty()) return lack;
    return std::visit([&](auto& shape) { return this->pair(parameter, shape); }, parameter.shape);
  }

  [[nodiscard]] std::string check_extent(const Parameter& parameter) const {
    const Extent& extent = parameter.extent;
    for (const std::string& name : parameter.named_in_formulas()) {
      if (!can_count(name, parameter)) return "its count '" + name + "' is not an argument";
    }
    if (!extent.told_by.empty() && !named(extent.told_by).is_result())
      return "its count '" + extent.told_by + "' is not a result";
    const SizeQuery query = extent.size_query.value_or(SizeQuery{});
    for (const std::string& name : query.arguments) {
      if (!name.empty() && (!named(name).is<Plain>() || named(name).is_a(Plain::kBits)))
        return "'" + name + "' cannot be passed on to " + query.function;
    }
    const auto is_its_result = [&](const Parameter& each) {
      return !each.is_given() && each.is_counted_by(parameter.name);
    };
    return extent.initial == 0 || std::ranges::any_of(all_, is_its_result)
               ? ""
               : "only the count of a result takes an 'initial'";
  }

  [[nodiscard]] std::string check_lifetime(const Lifetime& lifetime) const {
    if (!lifetime.options.empty() && !is_list(named(lifetime.options)))
      return "its options '" + lifetime.options + "' are no array";
    const Parameter& owner = named(lifetime.owner);
    return lifetime.owner.empty() || owner.is_a(Plain::kHandle) || owner.is_result()
               ? ""
               : "its owner '" + lifetime.owner + "' is neither a handle nor a result";
  }

  // Each finds or checks the parameters that a shape goes with.

  template <typename Alone>
  std::string pair(const Parameter& /*parameter*/, Alone& /*shape*/) const {
    return "";
  }

  std::string pair(const Parameter& parameter, shape::One& /*one*/) const {
    const Count& count = parameter.extent.count;
    return !parameter.is_result() || count.empty() ||
                   (count.size() == 1 && is_in_out(named(count[0].text)))
               ? ""
               : "its 'count' must name the 'in_out' that holds its size in bytes";
  }

  std::string pair(const Parameter& /*parameter*/, shape::Many& many) const {
    return many.item_sizes.empty() || is_list(named(many.item_sizes))
               ? ""
               : "its 'item_sizes' must name an array";
  }

  std::string pair(const Parameter& /*parameter*/, shape::Typed& typed) const {
    if (!named(typed.key).is_a(Plain::kEnum) && !is_list(named(typed.key)))
      return "its attribute '" + typed.key + "' is not an argument";
    return typed.sizes.empty() || is_list(named(typed.sizes))
               ? ""
               : "its 'count' must name the array of sizes";
  }

  std::string pair(const Parameter& /*parameter*/, Callback& callback) const {
    const auto fits = [](const Parameter& each) { return each.is<shape::UserData>(); };
    return !callback.takes_user_data() || find_only(fits, callback.user_data)
               ? ""
               : "it needs one 'user_data'";
  }

  std::string pair(const Parameter& /*parameter*/, shape::UserData& data) const {
    const auto fits = [](const Parameter& each) { return each.is<Callback>(); };
    return find_only(fits, data.callback) ? "" : "it needs one 'callback'";
  }

  std::string pair(const Parameter& /*parameter*/, shape::Supplied& supplied) const {
    const auto fits = [](const Parameter& each) {
      const auto* typed = each.as<shape::Typed>();
      return typed != nullptr && typed->form == shape::Typed::kOne;
    };
    return supplied.value || find_only(fits, supplied.size_of) ? "" : "it needs one typed value";
  }

  // The checks above admit only dependencies on simpler shapes, so there is no cycle.
  void visit(size_t index) {
    if (std::ranges::find(function_.order, index) != function_.order.end()) return;
    for (const std::string& name : all_[index].needs()) visit(index_of(name));
    function_.order.push_back(index);
  }

  Function& function_;
  std::vector<Parameter>& all_;
};

}  // namespace

std::optional<Conflict> relate_parameters(Function& function) { return Relations(function).run(); }

}  // namespace bindgen::api

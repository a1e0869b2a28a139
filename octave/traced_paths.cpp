#include "traced_paths.h"

#include <algorithm>

#include "array/operators.h"
#include "conversion.h"
#include "gpu_value.h"

namespace gpulab::binding {
namespace {

class MixedClassValue final : public ToolboxValue {
 public:
  explicit MixedClassValue(Alternatives alternatives) : alternatives_(std::move(alternatives)) {}
  const Alternatives& alternatives() const { return alternatives_; }
  dim_vector dims() const override { return {1, 1}; }
  octave_value host() const override { unsupported("the class of a value depends on the data"); }

 private:
  Alternatives alternatives_;
};

octave_value chosen(const Mask& mask, const octave_value& a, const octave_value& b) {
  if (is_same_value(a, b)) return a;
  const std::optional<DType> type = joined_type(a, b);
  if (type) return wrap(where(mask, cast(to_array(a), *type), cast(to_array(b), *type)));
  Alternatives alternatives;
  alternatives.push_back({mask, a});
  alternatives.push_back({opposite(mask), b});
  return join_alternatives(alternatives);
}

}  // namespace

Mask both(const Mask& a, const Mask& b) {
  if (is_always(a) || is_never(b)) return b;
  return is_always(b) || is_never(a) ? a : apply(Op::And, a, b);
}

Mask either(const Mask& a, const Mask& b) {
  if (is_never(a) || is_always(b)) return b;
  return is_never(b) || is_always(a) ? a : apply(Op::Or, a, b);
}

Mask opposite(const Mask& a) {
  return a.known_number() ? known_mask(is_never(a)) : apply(Op::Not, a);
}

Path joined(const Path& a, const Path& b) {
  if (is_never(a.mask)) return b;
  if (is_never(b.mask)) return a;
  Path path = {either(a.mask, b.mask), a.variables};
  path.variables.insert(b.variables.begin(), b.variables.end());
  for (auto& [name, value] : path.variables) {
    const octave_value missing = is_unset_flag(name) ? octave_value(true) : value;
    const auto on = [&, &name = name](const Path& side) {
      const auto found = side.variables.find(name);
      return found == side.variables.end() ? missing : found->second;
    };
    value = chosen(a.mask, on(a), on(b));
  }
  return path;
}

const Alternatives* find_alternatives(const octave_value& value) {
  const auto* mixed = dynamic_cast<const MixedClassValue*>(&value.get_rep());
  return mixed ? &mixed->alternatives() : nullptr;
}

octave_value join_alternatives(const Alternatives& alternatives) {
  Alternatives flattened, merged;
  for (const auto& [mask, value] : alternatives) {
    if (const Alternatives* nested = find_alternatives(value)) {
      for (const Alternative& inner : *nested)
        flattened.push_back({both(mask, inner.mask), inner.value});
    } else {
      flattened.push_back({mask, value});
    }
  }
  for (const Alternative& next : flattened) {
    if (!is_scalar_number(next.value)) return {};
    const auto same_class = std::ranges::find_if(merged, [&](const Alternative& other) {
      return joined_type(other.value, next.value).has_value();
    });
    if (same_class == merged.end())
      merged.push_back(next);
    else
      *same_class = {either(next.mask, same_class->mask),
                     chosen(next.mask, next.value, same_class->value)};
  }
  return merged.size() == 1 ? merged[0].value
                            : octave_value(new MixedClassValue(std::move(merged)));
}

bool is_scalar_number(const octave_value& value) {
  return (GpuValue::in(value) || is_dense_numeric(value)) && value.numel() == 1;
}

bool is_same_value(const octave_value& a, const octave_value& b) {
  if (a.is_copy_of(b)) return true;
  if (!is_scalar_number(a) || !is_scalar_number(b)) return false;
  const fusion::Ref x = to_array(a).node(), y = to_array(b).node();
  const bool known = x->kind == fusion::Kind::Constant && y->kind == fusion::Kind::Constant;
  return known ? x->type == y->type && x->constant == y->constant : x.get() == y.get();
}

std::optional<DType> joined_type(const octave_value& a, const octave_value& b) {
  if (!is_scalar_number(a) || !is_scalar_number(b)) return std::nullopt;
  const DType x = to_array(a).type(), y = to_array(b).type();
  if (real_type(x) != real_type(y)) return std::nullopt;
  return is_complex(x) ? x : y;
}

}  // namespace gpulab::binding

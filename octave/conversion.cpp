#include "conversion.h"

#include <octave/ov-fcn-handle.h>
#include <octave/ov-struct.h>
#include <octave/parse.h>
#include <sys/mman.h>

#include <cstring>

#include "array/structure.h"
#include "device_value.h"
#include "gpu_value.h"
#include "gpumat_value.h"
#include "structured_matrices.h"

namespace gpulab::binding {
namespace {

class OctaveForeign final : public Foreign {
 public:
  explicit OctaveForeign(octave_value value) : value_(std::move(value)) {}

  const octave_value& value() const { return value_; }
  bool is_function() const override { return value_.is_function_handle(); }
  std::string function_name() const override {
    if (!is_function() || value_.is_anonymous_function()) return {};
    return value_.fcn_handle_value()->fcn_name();
  }
  Values field(const std::string& name) const override {
    if (!value_.isstruct() || value_.numel() != 1) return {};
    const octave_value found = value_.scalar_map_value().getfield(name);
    return found.is_defined() ? Values{to_value(found)} : Values{};
  }
  Values call(const Values& arguments, int results) const override {
    // Asked for no results, a function that has some still gives its first.
    octave_value_list list = octave::feval(value_, from_values(arguments), std::max(results, 0));
    if (list.length() > 0 && list(0).is_undefined()) list.resize(0);
    return to_values(list);
  }

 private:
  octave_value value_;
};

std::optional<DType> element_type(builtin_type_t type) {
  // In the order of builtin_type_t.
  using enum DType;
  constexpr DType kTypes[] = {F64, F32, C64, C32, I8, I16, I32, I64, U8, U16, U32, U64, Bool};
  static_assert(std::size(kTypes) == btyp_bool + 1);
  if (type > btyp_bool) return std::nullopt;
  return kTypes[type];
}

using Fill = const std::function<void(void*)>&;

// Unlike Octave's own constructors this leaves the memory untouched, so that the threads that fill
// it share its page faults, of which huge pages leave few.
template <class Matrix>
octave_value filled_by(const Shape& shape, Fill fill) {
  using T = typename Matrix::element_type;
  constexpr size_t kHugePage = 2 << 20;
  const size_t count = size_t(shape.count());
  T* data = std::allocator<T>().allocate(count);
  const Matrix matrix = ::Array<T>(data, to_dims(shape));
  if (const size_t bytes = count * sizeof(T); bytes >= 2 * kHugePage) {
    const size_t skipped = -reinterpret_cast<uintptr_t>(data) % kHugePage;
    madvise(reinterpret_cast<char*>(data) + skipped, (bytes - skipped) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
  fill(data);
  return matrix;
}

octave_value host_array(DType type, const Shape& shape, Fill fill) {
  using Maker = octave_value (*)(const Shape&, Fill);
  constexpr Maker kMakers[] = {
      filled_by<boolNDArray>,   filled_by<int8NDArray>,   filled_by<int16NDArray>,
      filled_by<int32NDArray>,  filled_by<int64NDArray>,  filled_by<uint8NDArray>,
      filled_by<uint16NDArray>, filled_by<uint32NDArray>, filled_by<uint64NDArray>,
      filled_by<FloatNDArray>,  filled_by<NDArray>,       filled_by<FloatComplexNDArray>,
      filled_by<ComplexNDArray>};
  return kMakers[size_t(type)](shape, fill);
}

struct ToOctave {
  octave_value operator()(const gpulab::Array& array) const { return wrap(array); }
  octave_value operator()(double number) const { return number; }
  octave_value operator()(bool truth) const { return truth; }
  octave_value operator()(const std::string& text) const { return text; }
  octave_value operator()(Colon) const { return octave_value::magic_colon_t; }
  octave_value operator()(DeviceHandle handle) const { return new DeviceValue(handle); }
  octave_value operator()(const Range& range) const {
    return from_value(Value::host_row(Value(range).numbers()));
  }
  octave_value operator()(const HostArray& host) const {
    const size_t bytes = size_t(host.shape.count()) * size_of(host.type);
    return host_array(host.type, host.shape, [&](void* to) {
      std::copy_n(static_cast<const char*>(host.data), bytes, static_cast<char*>(to));
    });
  }
  octave_value operator()(const Record& record) const {
    octave_scalar_map map;
    for (size_t k = 0; k < record.names.size(); ++k)
      map.assign(record.names[k], from_value(record.values[k]));
    return map;
  }
  octave_value operator()(const std::shared_ptr<Foreign>& foreign) const {
    return static_cast<const OctaveForeign&>(*foreign).value();
  }
};

}  // namespace

Shape to_shape(const dim_vector& dims) {
  Small<int64_t> extents;
  for (int dim = 0; dim < dims.ndims(); ++dim) extents.push_back(dims(dim));
  return Shape(std::move(extents));
}

dim_vector to_dims(const Shape& shape) {
  dim_vector dims = dim_vector::alloc(shape.rank());
  for (int dim = 0; dim < shape.rank(); ++dim) dims(dim) = shape[dim];
  return dims;
}

Value to_value(const octave_value& value) {
  if (const gpulab::Array* array = GpuValue::in(value)) return *array;
  const builtin_type_t builtin = value.builtin_type();
  if (builtin == btyp_double && value.is_scalar_type()) return value.double_value();
  if (builtin == btyp_double && value.is_range()) {
    const octave::range<double> range = value.range_value();
    return Range{range.base(), range.increment(), range.final_value(), range.numel()};
  }
  if (const GpumatValue* variable = GpumatValue::in(value)) return variable->array();
  if (value.is_magic_colon()) return Colon{};
  if (value.is_string() && value.rows() <= 1 && value.ndims() == 2) return value.string_value();
  if (value.type_id() == DeviceValue::static_type_id())
    return static_cast<const DeviceValue&>(value.get_rep()).handle();
  const std::optional<DType> type = element_type(builtin);
  if (!type || value.issparse())
    return std::shared_ptr<Foreign>(std::make_shared<OctaveForeign>(value));
  // Diagonal and permutation matrices and lazy indices have no dense data of their own.
  const auto dense = std::make_shared<octave_value>(value.is_diag_matrix() || value.is_perm_matrix()
                                                        ? value.full_value()
                                                    : *type == DType::F64 ? value.array_value()
                                                                          : value);
  return HostArray{*type, to_shape(dense->dims()), dense->mex_get_data(), dense};
}

Values to_values(const octave_value_list& list) {
  Values values;
  values.reserve(list.length());
  for (octave_idx_type k = 0; k < list.length(); ++k) values.push_back(to_value(list(k)));
  return values;
}

octave_value from_value(const Value& value) { return std::visit(ToOctave(), value.variant()); }

octave_value_list from_values(const Values& values) {
  octave_value_list list(octave_idx_type(values.size()));
  for (size_t k = 0; k < values.size(); ++k) list(octave_idx_type(k)) = from_value(values[k]);
  return list;
}

gpulab::Array to_array(const octave_value& value) {
  return is_host_structured(value) ? upload_structured(value) : to_value(value).array();
}

bool is_dense_numeric(const octave_value& value) {
  return element_type(value.builtin_type()) && !value.issparse();
}

octave_value download(const gpulab::Array& array) {
  if (is_structured(array)) return download_structured(array);
  return host_array(array.type(), array.shape(), [&](void* to) { array.download(to); });
}

}  // namespace gpulab::binding

#include "conversion.h"

#include <algorithm>

#include "array/math.h"
#include "functions/gpumat.h"
#include "objects.h"

namespace gpulab::mex {
namespace {

constexpr const char* kDeviceClass = "parallel.gpu.CUDADevice";

// In the order of DType.
constexpr mxClassID kClasses[] = {mxLOGICAL_CLASS, mxINT8_CLASS,   mxINT16_CLASS,  mxINT32_CLASS,
                                  mxINT64_CLASS,   mxUINT8_CLASS,  mxUINT16_CLASS, mxUINT32_CLASS,
                                  mxUINT64_CLASS,  mxSINGLE_CLASS, mxDOUBLE_CLASS};

class HostValue final : public Foreign {
 public:
  explicit HostValue(Shared array) : array_(std::move(array)) {}

  const mxArray* array() const { return array_.get(); }
  bool is_function() const override { return mxIsClass(array(), "function_handle"); }
  std::string function_name() const override {
    if (is_text(array())) return text_of(array());
    if (!is_function()) return {};
    const std::string text = text_of(call_directly("func2str", {array()}).get());
    return text.starts_with('@') ? "" : text;
  }
  Values field(const std::string& name) const override {
    if (!mxIsStruct(array()) || mxGetNumberOfElements(array()) != 1) return {};
    const mxArray* found = mxGetField(array(), 0, name.c_str());
    return found ? Values{gpumat::plain(to_value({array_, found}))} : Values{};
  }
  Values call(const Values& arguments, int results) const override {
    Values values;
    for (const Shared& result : call_host(array(), HostArguments(arguments), std::max(results, 0)))
      values.push_back(gpumat::plain(to_value(result)));
    return values;
  }

 private:
  Shared array_;
};

std::optional<DType> element_type(const mxArray* array) {
  const auto* found = std::ranges::find(kClasses, mxGetClassID(array));
  if (found == std::end(kClasses) || mxIsSparse(array)) return std::nullopt;
  const auto type = DType(found - kClasses);
  if (!mxIsComplex(array)) return type;
  // MATLAB has complex integers, and the device does not.
  return is_float(type) ? std::optional(complex_type(type)) : std::nullopt;
}

#if !MX_HAS_INTERLEAVED_COMPLEX
// Octave 7 has the interleaved API too, but allocates half of what such an array needs.
void copy_part(DType type, int64_t count, const void* from, int from_step, void* to, int to_step) {
  const auto copy = [&]<class T>(T* target) {
    for (int64_t k = 0; k < count; ++k)
      target[k * to_step] = static_cast<const T*>(from)[k * from_step];
  };
  is_single(type) ? copy(static_cast<float*>(to)) : copy(static_cast<double*>(to));
}

std::shared_ptr<std::byte[]> buffer_for(DType type, const Shape& shape) {
  return std::shared_ptr<std::byte[]>(new std::byte[size_t(shape.count()) * size_of(type)]);
}
#endif

HostArray host_array(DType type, const Shared& array) {
  const mwSize* dims = mxGetDimensions(array.get());
  const Shape shape(Small<int64_t>(dims, dims + mxGetNumberOfDimensions(array.get())));
#if !MX_HAS_INTERLEAVED_COMPLEX
  if (is_complex(type)) {
    const auto pairs = buffer_for(type, shape);
    copy_part(type, shape.count(), mxGetData(array.get()), 1, pairs.get(), 2);
    copy_part(type, shape.count(), mxGetImagData(array.get()), 1, pairs.get() + size_of(type) / 2,
              2);
    return {type, shape, pairs.get(), pairs};
  }
#endif
  return {type, shape, mxGetData(array.get()), array};
}

// `fill` writes the elements, with complex ones interleaved.
Owned new_array(DType type, const Shape& shape, const std::function<void(void*)>& fill) {
  std::vector<mwSize> dims(shape.extents().begin(), shape.extents().end());
  const auto rank = mwSize(dims.size());
  Owned array(type == DType::Bool
                  ? mxCreateLogicalArray(rank, dims.data())
                  : mxCreateUninitNumericArray(rank, dims.data(), kClasses[size_t(real_type(type))],
                                               is_complex(type) ? mxCOMPLEX : mxREAL));
#if !MX_HAS_INTERLEAVED_COMPLEX
  if (is_complex(type)) {
    const auto pairs = buffer_for(type, shape);
    fill(pairs.get());
    copy_part(type, shape.count(), pairs.get(), 2, mxGetData(array.get()), 1);
    copy_part(type, shape.count(), pairs.get() + size_of(type) / 2, 2, mxGetImagData(array.get()),
              1);
    return array;
  }
#endif
  fill(mxGetData(array.get()));
  return array;
}

struct ToHost {
  Owned operator()(const Array& array) const { return new_object(array); }
  Owned operator()(double number) const { return Owned(mxCreateDoubleScalar(number)); }
  Owned operator()(bool truth) const { return Owned(mxCreateLogicalScalar(truth)); }
  Owned operator()(const std::string& text) const { return text_array(text); }
  Owned operator()(Colon) const { return text_array(":"); }
  Owned operator()(DeviceHandle device) const {
    return call_directly(kDeviceClass, {from_value(double(device.index)).get()});
  }
  Owned operator()(const Range& range) const {
    return from_value(Value::host_row(Value(range).numbers()));
  }
  Owned operator()(const HostArray& host) const {
    return new_array(host.type, host.shape, [&](void* to) {
      std::copy_n(static_cast<const char*>(host.data),
                  size_t(host.shape.count()) * size_of(host.type), static_cast<char*>(to));
    });
  }
  Owned operator()(const Record& record) const {
    std::vector<const char*> names;
    for (const std::string& name : record.names) names.push_back(name.c_str());
    Owned array(mxCreateStructMatrix(1, 1, int(names.size()), names.data()));
    for (size_t k = 0; k < names.size(); ++k)
      mxSetFieldByNumber(array.get(), 0, int(k), from_value(record.values[k]).release());
    return array;
  }
  Owned operator()(const std::shared_ptr<Foreign>& foreign) const {
    const auto* own = dynamic_cast<const HostValue*>(foreign.get());
    return own ? Owned(mxDuplicateArray(own->array())) : new_object(foreign);
  }
};

}  // namespace

Value to_value(const Shared& shared) {
  const mxArray* array = shared.get();
  if (const std::optional<DType> type = element_type(array)) {
    if (*type == DType::F64 && mxGetNumberOfElements(array) == 1) return mxGetScalar(array);
    return host_array(*type, shared);
  }
  if (const Value* own = value_in(array)) return *own;
  if (is_text(array)) return text_of(array);
  if (mxIsClass(array, "string")) {
    const Owned converted = call_directly("convertStringsToChars", {array});
    if (is_text(converted.get())) return text_of(converted.get());
  }
  if (mxIsClass(array, kDeviceClass)) {
    if (const Owned index(mxGetProperty(array, 0, "Index")); index)
      return DeviceHandle{int(mxGetScalar(index.get()))};
  }
  return to_foreign(shared);
}

Owned from_value(const Value& value) { return std::visit(ToHost(), value.variant()); }

Owned download(const Array& array) {
  // The host's own operations drop imaginary parts that are all zero.
  const bool is_real = is_complex(array.type()) && is_really_real(array).number() != 0;
  const Array values = is_real ? real(array) : array;
  return new_array(values.type(), values.shape(), [&](void* to) { values.download(to); });
}

std::shared_ptr<Foreign> to_foreign(const Shared& array) {
  return std::make_shared<HostValue>(array);
}

HostArguments::HostArguments(const Values& values) {
  for (const Value& value : values)
    pointers_.push_back(owned_.emplace_back(from_value(value)).get());
}

}  // namespace gpulab::mex

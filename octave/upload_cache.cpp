#include "upload_cache.h"

#include <octave/cmd-edit.h>

#include <algorithm>
#include <vector>

#include "conversion.h"
#include "errors.h"
#include "fusion/runtime.h"
#include "gpu_value.h"
#include "sparse_value.h"

namespace gpulab::binding {
namespace {

constexpr size_t kLeastBytes = 512, kMaxEntries = 32, kDeviceMemoryDivisor = 3;
constexpr int64_t kMaxIdleTicks = 4096;

struct Entry {
  octave_value host, device;
  size_t bytes;
  int64_t last_used_tick;
};

// Never destroyed, since the interpreter is gone before static destructors run.
std::vector<Entry>& entries = *new std::vector<Entry>;
int64_t current_tick = 0;

// Drops the least recently used entries until `bytes` more fit.
void make_room(size_t bytes, size_t byte_limit) {
  for (const Entry& entry : entries) bytes += entry.bytes;
  while (bytes > byte_limit || entries.size() >= kMaxEntries) {
    const auto oldest = std::ranges::min_element(entries, {}, &Entry::last_used_tick);
    bytes -= oldest->bytes;
    entries.erase(oldest);
  }
}

template <octave_value::unary_op Transposition>
octave_value transpose_operand(const octave_base_value& operand) {
  evict_stale_uploads();
  return octave::unary_op(Transposition, translating([&] { return get_cached_upload(operand); }));
}

template <octave_value::unary_op Transposition>
void install_products(octave::type_info& types, int host_type,
                      octave_value::compound_binary_op left_transposed,
                      octave_value::compound_binary_op right_transposed) {
  using Operand = const octave_base_value&;
  const int device_type = GpuValue::static_type_id();
  types.install_binary_op(left_transposed, host_type, device_type, [](Operand a, Operand b) {
    return octave::binary_op(octave_value::op_mul, transpose_operand<Transposition>(a), share(b));
  });
  types.install_binary_op(right_transposed, device_type, host_type, [](Operand a, Operand b) {
    return octave::binary_op(octave_value::op_mul, share(a), transpose_operand<Transposition>(b));
  });
}

}  // namespace

octave_value get_cached_upload(const octave_base_value& operand) {
  octave_value host = share(operand);
  // A temporary has two references: this one and the evaluator's.
  if (host.get_count() <= 2 || host.builtin_type() > btyp_bool || host.is_range()) return host;
  const size_t bytes = host.byte_size();
  if (bytes < kLeastBytes) return host;
  for (Entry& entry : entries) {
    if (!entry.host.is_copy_of(host)) continue;
    entry.last_used_tick = current_tick;
    return entry.device;
  }
  const size_t byte_limit = fusion::runtime().device().info().total_memory / kDeviceMemoryDivisor;
  if (bytes > byte_limit) return host;
  make_room(bytes, byte_limit);
  octave_value device = host.issparse() ? wrap_sparse(to_sparse(host)) : wrap(to_array(host));
  entries.push_back({host, device, bytes, current_tick});
  return device;
}

void evict_stale_uploads() {
  if (entries.empty()) return;
  ++current_tick;
  std::erase_if(entries, [](const Entry& entry) {
    return entry.host.get_count() == 1 || current_tick - entry.last_used_tick > kMaxIdleTicks ||
           !static_cast<const ToolboxValue&>(entry.device.get_rep()).exists_on_device();
  });
}

void install_upload_cache(octave::type_info& types) {
  // The host's types were registered first.
  for (int type = 0; type < GpuValue::static_type_id(); ++type) {
    install_products<octave_value::op_transpose>(types, type, octave_value::op_trans_mul,
                                                 octave_value::op_mul_trans);
    install_products<octave_value::op_hermitian>(types, type, octave_value::op_herm_mul,
                                                 octave_value::op_mul_herm);
  }
  fusion::settings().release_caches = [] { return !std::exchange(entries, {}).empty(); };
  octave::command_editor::add_event_hook([] {
    evict_stale_uploads();
    return 0;
  });
}

}  // namespace gpulab::binding

#include "fusion/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "fusion/runtime.h"

namespace gpulab::fusion {
namespace {

const char* reason_to_store(const Node& node) {
  if (node.kind == Kind::Call) return "result of a library call";
  if (node.kind == Kind::Fourier) return "result of a Fourier transform";
  if (node.kind == Kind::Compact) return "selection by a mask";
  if (node.kind == Kind::Concat) return "concatenation";
  if (works_on_lines(node.kind)) return "result of a reduction or scan";
  if (updates_input(node.kind)) return "indexed assignment";
  if (node.handles > 0) return "held by a variable, or read by the host";
  return "input of a library call or an index, or too costly to recompute";
}

std::string name_of_sink(const ir::Output& output) {
  const auto with_op = [&](const char* sink) {
    return fmt::format("{} {}", sink, function_name(output.op));
  };
  switch (output.sink) {
    case ir::Sink::Store:
      return "store";
    case ir::Sink::Reduce:
      return with_op("reduce");
    case ir::Sink::ArgReduce:
      return with_op("find");
    case ir::Sink::Scan:
      return with_op("scan");
    case ir::Sink::Compact:
      return "select";
    default:
      return "scatter";
  }
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

}  // namespace

std::array<std::map<std::string, Profile::Row>, Profile::kSections>& Profile::sections() {
  static std::array<std::map<std::string, Row>, kSections> sections;
  return sections;
}

void Profile::note_stores(const Task& task) {
  for (const Node* root : task.roots) {
    if (root->kind == Kind::Stored) continue;
    Row& row = sections()[kStores][reason_to_store(*root)];
    ++row.count;
    row.amount += int64_t(root->bytes());
  }
}

std::string Profile::name_of(const ir::Kernel& kernel) {
  std::vector<std::string> operations, sinks;
  int count = 0;
  for (const ir::Instruction& instruction : kernel.body) {
    if (instruction.code == ir::Code::Gather) add_once(operations, "index");
    if (instruction.code == ir::Code::Fourier) add_once(operations, "fft");
    if (instruction.code != ir::Code::Map) continue;
    add_once(operations, function_name(instruction.op));
    ++count;
  }
  for (const ir::Output& output : kernel.outputs) add_once(sinks, name_of_sink(output));
  return fmt::format("{} {}, {} ops: {}", fmt::join(sinks, ", "),
                     class_name(kernel.body[kernel.outputs[0].value].type), count,
                     operations.empty() ? "copy" : fmt::to_string(fmt::join(operations, " ")));
}

void Profile::measure(Section section, const std::string& name, int64_t amount,
                      const std::function<void()>& work) {
  Queue& queue = runtime().device().queue();
  queue.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  queue.synchronize();
  Row& row = sections()[section][name];
  row.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  row.amount += amount;
  ++row.count;
}

}  // namespace gpulab::fusion

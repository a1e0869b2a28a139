#pragma once

#include <vector>

#include "fusion/index_space.h"
#include "fusion/node.h"
#include "fusion/trace.h"

namespace gpulab::fusion {

// Builds one kernel and its arguments. Whatever is pending is computed in place; whatever is stored
// is loaded. A node that can be neither is reported by blocker(): store it and begin again.
class Lowering {
 public:
  // A lowering that only forecasts takes no flags from the log.
  explicit Lowering(bool forecasts = false) : forecasts_(forecasts) {}

  // The kernel may compute up to `transforms` Fourier nodes over these lines.
  void begin(const Lines& lines, int transforms = 0);

  // Each returns the output's number. `place` is where in its destination a store writes.
  int store(Node* value, int place = IndexSpace::kIdentity);
  int fold(Node* node);
  int scatter(Node* node, size_t first_input);
  int compact(Node* node);
  // Computes the steps of a trace, and stores the `results` among them.
  void store_steps(std::span<const TraceStep> steps, std::span<const ir::Id> results,
                   int32_t* stop);
  int place_of(const Mapping& region) { return space_.through(IndexSpace::kIdentity, region); }

  Node* blocker() const { return blocker_; }

  // Finds the stored nodes that nothing will need once `results` are stored.
  void find_dying(std::span<Node* const> results);
  bool dies(const Node* node) const;
  // Whether the kernel may write to `place` of a stored node while it reads that node.
  bool may_overwrite(const Node* node, int place) const;
  bool reads(const Node* node) const;
  // A dying node whose memory can take `result`, or null. Each is offered once.
  Node* take_donor(const Node* result);

  // Fixes the kernel. `destinations` has each output's memory.
  void finish(std::span<void* const> destinations);
  const ir::Kernel& kernel() const { return kernel_; }
  const ir::Arguments& arguments() const { return arguments_; }
  // What may have spoiled an output.
  std::vector<Doubt::Cause> causes(int output);
  std::vector<Doubt::Cause> all_causes() const;

 private:
  struct Access {
    Node* node;  // null for a position
    int place;   // kGathered for a gather
    ir::Id id;
  };
  struct Suspect {
    ir::Id id;
    Doubt::Cause cause;
  };
  static constexpr int kGathered = -1;

  ir::Id value(Node* node, int place);
  ir::Id compute(Node* node, int place);
  ir::Id check(ir::Id checked, ir::Id bad, const Check& issued);
  ir::Id overlay(Node* node, int place);
  ir::Id stencil(Node* node, int place);
  ir::Id fourier(Node* node, int place);
  ir::Id load(Node* node, int place, ir::Id index = ir::kNone);
  ir::Id position(int place);
  ir::Id scalar(DType type, Element element);
  ir::Id map(Op op, ir::Id a, ir::Id b = ir::kNone, ir::Id c = ir::kNone);
  ir::Id inside(int place);
  ir::Id zero_outside(ir::Id id, int place);
  ir::Id block(Node* node);
  ir::Id emit(ir::Instruction instruction);
  int output(ir::Output output, int place, DType type);
  void visit(Node* node);
  bool reads_after_storing(const Node* node, const Node* result) const;
  ir::Id layout_for(int place);
  ir::Id box_for(int place);
  ir::Id pointer_to(void* data, int place, DType type);

  IndexSpace space_;
  ir::Kernel kernel_;
  ir::Arguments arguments_;
  bool forecasts_;
  int64_t serial_ = 0;
  int transforms_left_ = 0;
  Node* blocker_ = nullptr;
  std::vector<Node*> visited_;  // each after its inputs
  std::vector<Access> accesses_;
  std::vector<std::pair<int, ir::Id>> insides_;
  std::vector<std::pair<int, DType>> output_places_;
  std::vector<int> layout_places_, box_places_;
  std::vector<Suspect> suspects_;
  std::vector<bool> needed_;
};

}  // namespace gpulab::fusion

#include "fusion/tape.h"

#include <algorithm>
#include <bitset>

#include "base/error.h"
#include "fusion/executor.h"
#include "fusion/planner.h"
#include "fusion/profile.h"
#include "fusion/runtime.h"
#include "fusion/trace.h"

namespace gpulab::fusion {
namespace {

// The newest nodes may be held only by the statement that is still running.
constexpr size_t kUnfinished = 16;
// Enough work to keep a GPU busy while the next tape is written.
constexpr double kHeavyElements = 2e8;
constexpr size_t kMostSurvivors = 64;
constexpr size_t kMostUploadedBytes = size_t(256) << 20;

constexpr uint64_t mix(uint64_t x) { return (x ^ (x >> 29)) * 0x9e3779b97f4a7c15; }

bool can_share(Kind kind) {
  return kind != Kind::Overlay && kind != Kind::Stencil && kind <= Kind::Scan;
}

uint64_t hash_of(const Node& node) {
  uint64_t hash = uint64_t(node.kind) << 8 | uint64_t(node.op);
  if (node.kind == Kind::View) hash += uint64_t(node.as<Mapping>().offset) << 16;
  for (const Node* input : node.inputs) {
    hash = mix(hash + (input->kind == Kind::Constant ? input->constant.words[0]
                                                     : reinterpret_cast<uintptr_t>(input)));
  }
  return mix(hash);
}

bool same_value(const Node* a, const Node* b) {
  return a == b || (a->kind == Kind::Constant && b->kind == Kind::Constant && a->type == b->type &&
                    a->constant == b->constant && a->count == b->count);
}

bool same_work(const Node& a, const Node& b) {
  if (a.kind != b.kind || a.op != b.op || a.type != b.type || a.count != b.count ||
      !std::ranges::equal(a.inputs, b.inputs, same_value)) {
    return false;
  }
  if (a.kind == Kind::View) return a.as<Mapping>() == b.as<Mapping>();
  if (a.kind == Kind::Require) return a.fault == b.fault && !runtime().faults().is_reported(a.id);
  return !(works_on_lines(a.kind) || a.kind == Kind::Fourier) || a.lines == b.lines;
}

}  // namespace

Tape& tape() {
  static Tape& tape = *new Tape;
  return tape;
}

Ref Tape::append(Node* node) {
  Ref ref(node);
  for (Node* input : node->inputs) ++input->users;
  if (Trace* trace = Trace::current(); trace && trace->takes(*node)) {
    trace->record(ref);
    return ref;
  }
  for (const Node* input : node->inputs) {
    if (input->kind == Kind::Invalid) fail_invalid_data();
  }
  history_ = history_ << 8 | uint8_t(uint8_t(node->op) + 97 * uint8_t(node->kind));
  if (can_share(node->kind)) {
    Node** bucket = &buckets_[hash_of(*node) >> 54];
    for (Node* other = *bucket; other; other = other->next) {
      if (same_work(*other, *node)) return Ref(other);
    }
    node->bucket = bucket;
    node->next = std::exchange(*bucket, node);
  }
  node->history_rank = uint8_t(mix(mix(history_)) >> 56);
  node->position = int32_t(nodes_.size());
  nodes_.push_back(node);
  if (settings().eager && node->kind != Kind::Call && hold_count_ == 0) store(node);
  return ref;
}

void Tape::remove(Node* node) noexcept {
  if (node->position < 0) return;
  nodes_[std::exchange(node->position, -1)] = nullptr;
  if (Node** link = std::exchange(node->bucket, nullptr)) {
    while (*link != node) link = &(*link)->next;
    *link = node->next;
  }
}

// Cuts where the fewest bytes cross, and among those by the operations just before. A cut like the
// last one is preferred, so a loop settles on one and its kernels repeat.
size_t Tape::choose_cut(size_t length) {
  static std::vector<int64_t> change;
  static std::vector<size_t> last_user;
  const size_t size = nodes_.size();
  change.assign(size + 2, 0);
  last_user.assign(size, 0);
  for (size_t k = size; k-- > 0;) {
    const Node* node = nodes_[k];
    if (!node) continue;
    for (const Node* input : node->inputs) {
      if (input->position >= 0)
        last_user[input->position] = std::max(last_user[input->position], k);
    }
    const auto bytes = int64_t(std::min(node->bytes(), size_t(1) << 48));
    change[k + 1] += bytes;
    change[(node->handles > 0 ? size : last_user[k]) + 1] -= bytes;
  }
  size_t best = size - kUnfinished;
  std::pair<int64_t, int> lowest = {INT64_MAX, 0};
  int64_t crossing = 0;
  for (size_t cut = 1; cut <= size - kUnfinished; ++cut) {
    crossing += change[cut];
    if (cut + length / 2 < size || !nodes_[cut - 1]) continue;
    const int rank = nodes_[cut - 1]->history_rank;
    const std::pair<int64_t, int> score = {rank == last_cut_ ? crossing / 2 : crossing, rank};
    if (score <= lowest) {
      lowest = score;
      best = cut;
    }
  }
  last_cut_ = lowest.second;
  return best;
}

// A plan being carried out, after which the tape is tidied even if it was interrupted.
class Tape::Run {
 public:
  Run(Tape& tape, size_t cut, const Node* target, bool keep_cheap)
      : tidy_{tape, cut},
        plan_(plan(tape.nodes_, cut, target,
                   !keep_cheap                        ? cut
                   : tape.survivors_ > kMostSurvivors ? tape.survivors_
                                                      : 0)),
        execution_(plan_.tasks) {}

  void urgent() { execution_.run(plan_.urgent); }
  const std::optional<OutOfMemory>& rest() {
    execution_.run();
    return execution_.failure();
  }

 private:
  struct Tidy {
    Tape& tape;
    size_t cut;
    ~Tidy() { tape.close_holes(cut); }
  } tidy_;
  Plan plan_;
  Execution execution_;
};

bool Tape::is_heavy_loop() const {
  double elements = 0;
  int repeats = 0;
  std::bitset<256> seen;
  for (const Node* node : std::span(nodes_).subspan(survivors_)) {
    if (!node) continue;
    elements += double(node->count);
    repeats += seen[node->history_rank];
    seen.set(node->history_rank);
  }
  return elements >= kHeavyElements && repeats >= int(kFirstLength / 2);
}

void Tape::run_prefix() {
  const size_t length = limit_ - survivors_;
  if (length == kLength || is_heavy_loop()) {
    Profile::note(Profile::kRuns, "the list of pending operations was full");
    run(choose_cut(length), true);
    // Ctrl-C waits for the kernel, and a longer one would save the CPU nothing.
    if (!on_gpu()) limit_ = survivors_ + kFirstLength;
  } else {
    limit_ = survivors_ + kLength;
  }
}

void Tape::store(Node* node, const Reader& read) {
  if (Trace::current() && Trace::current()->holds(node))
    fail("gpulab:unsupported", "a function needs a value on the host");
  if (node->kind == Kind::Invalid) fail_invalid_data();
  if (node->kind == Kind::Stored) return read ? read([] {}) : void();
  Profile::note(Profile::kRuns, "a value was needed (gather, if, printing, a size from data)");
  {
    Run run(*this, nodes_.size(), node, true);
    run.urgent();
    // If something did not fit, it may be some other array; this one gets a try of its own.
    store_now(node);
    if (read) read([&] { run.rest(); });
    run.rest();
  }
  begin_afresh();
}

void Tape::store_all() {
  Profile::note(Profile::kRuns, "the device was waited for");
  run(nodes_.size(), false);
  begin_afresh();
}

// So that a program which is run again is cut as it was before.
void Tape::begin_afresh() {
  limit_ = survivors_ + kFirstLength;
  last_cut_ = -1;
}

void Tape::before_upload(size_t bytes) {
  if (uploaded_bytes_ > 0 && uploaded_bytes_ + bytes > kMostUploadedBytes) {
    Profile::note(Profile::kRuns, "uploads were piling up");
    run(nodes_.size(), true);
  }
  uploaded_bytes_ += bytes;
}

void Tape::run(size_t cut, bool keep_cheap) {
  Run run(*this, cut, nullptr, keep_cheap);
  if (const std::optional<OutOfMemory>& failure = run.rest()) throw OutOfMemory(*failure);
}

void Tape::close_holes(size_t cut) {
  size_t kept = 0;
  survivors_ = 0;
  for (size_t k = 0; k < nodes_.size(); ++k) {
    if (!nodes_[k]) continue;
    nodes_[k]->position = int32_t(kept);
    nodes_[kept++] = nodes_[k];
    if (k < cut) survivors_ = kept;
  }
  nodes_.resize(kept);
  limit_ = survivors_ + kLength;
  uploaded_bytes_ = 0;
}

}  // namespace gpulab::fusion

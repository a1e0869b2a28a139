#include "fusion/node.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "fusion/runtime.h"
#include "fusion/tape.h"

namespace gpulab::fusion {
namespace {

constexpr size_t kSlabNodes = 256;

// Never freed: values may outlive static destructors.
std::vector<Node*>& slabs() {
  static auto& slabs = *new std::vector<Node*>;
  return slabs;
}
Node* free_nodes = nullptr;
int64_t last_node_id = 0;

// Takes `node` out of the graph, and links the inputs that die with it into `dying`.
void detach(Node* node, Node*& dying) {
  if (node->kind == Kind::Stored) {
    if (node->data) runtime().release(node->data, node->bytes());
    node->doubt.reset();
  }
  if (!is_pending(node->kind)) return;
  tape().remove(node);
  if (node->kind == Kind::Call) {
    std::ranges::replace(node->as<std::shared_ptr<CallState>>()->results, node,
                         static_cast<Node*>(nullptr));
  }
  node->detail.reset();
  for (Node* input : node->inputs) {
    if (--input->users > 0 || input->handles > 0) continue;
    if (is_pending(input->kind)) tape().remove(input);
    input->next = std::exchange(dying, input);
  }
  node->inputs.clear();
}

// A list and not recursion, since chains may be long.
void destroy_list(Node* dying) {
  while (dying) {
    Node* node = std::exchange(dying, dying->next);
    detach(node, dying);
    node->kind = Kind::Free;
    node->next = std::exchange(free_nodes, node);
  }
}

void become(Node* node, Kind kind) {
  Node* dying = nullptr;
  detach(node, dying);
  node->kind = kind;
  destroy_list(dying);
}

}  // namespace

bool Node::is_nonnegative() const {
  if (kind != Kind::Constant) return nonnegative;
  return !is_complex(type) && !std::signbit(convert(constant, type, DType::F64).as<double>());
}

Node* new_node(Kind kind, DType type, int64_t count) {
  if (!free_nodes) {
    Node* slab = slabs().emplace_back(new Node[kSlabNodes]);
    for (size_t k = kSlabNodes; k-- > 0;) slab[k].next = std::exchange(free_nodes, slab + k);
  }
  Node* node = std::exchange(free_nodes, free_nodes->next);
  node->kind = kind;
  node->op = {};
  node->type = type;
  node->count = count;
  node->largest_index = 0;
  node->id = ++last_node_id;
  node->transpose_origin.source_id = 0;
  node->parked = node->store_first = node->computed_before = node->nonnegative = false;
  node->is_domain_checked = node->is_buffer = false;
  node->imaginary = Imaginary::Unknown;
  node->lines = {};
  node->last_reader = -1;
  return node;
}

void destroy(Node* node) noexcept {
  if (is_pending(node->kind)) tape().remove(node);
  node->next = nullptr;
  destroy_list(node);
}

void set_stored(Node* node, void* data) noexcept {
  become(node, Kind::Stored);
  node->data = data;
}

void invalidate_all_nodes() noexcept {
  for (Node* slab : slabs()) {
    for (Node& node : std::span(slab, kSlabNodes)) {
      if (node.kind != Kind::Free) become(&node, Kind::Invalid);
    }
  }
}

}  // namespace gpulab::fusion

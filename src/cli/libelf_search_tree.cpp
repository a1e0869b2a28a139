// The static libelf of elfutils 0.192, which Debian 13 has, calls these two functions but does not
// contain them. Their argument starts with the root of a tsearch tree.

#include <search.h>

extern "C" [[gnu::weak]] void eu_search_tree_init(void** root) { *root = nullptr; }

extern "C" [[gnu::weak]] void eu_search_tree_fini(void** root, void (*free_node)(void*)) {
  tdestroy(*root, free_node);
  *root = nullptr;
}

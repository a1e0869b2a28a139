// Debian has no static fmt. Compiled with -fkeep-inline-functions, fmt's header-only form defines
// what the other objects would take from the shared library.
#include <fmt/format.h>

#pragma once

// Makes the workspace that Octave saves on SIGTERM, SIGHUP or SIGQUIT hold host values only.

namespace gpulab::binding {

void install_workspace_dump();

// octave_quit for callers inside the engine. The engine is not reentrant, so a signal that dumps
// the workspace stays pending until Octave itself next checks for signals.
void poll_interrupt();

}  // namespace gpulab::binding

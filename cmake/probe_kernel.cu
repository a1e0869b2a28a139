// Compiles only if nvcc accepts the host compiler and its C and C++ headers.
#include <complex>
#include <span>

__global__ void compute_sine(double* value) { *value = sin(*value); }

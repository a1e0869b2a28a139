#include "backend/cuda/peek.h"

namespace gpulab::cuda {
namespace {

__global__ void peek(Mailbox* mailbox, uint64_t ticket, const char* from) {
  mailbox->bytes[threadIdx.x] = from[threadIdx.x];
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *static_cast<volatile uint64_t*>(&mailbox->ticket) = ticket;
}

}  // namespace

cudaError_t launch_peek(Mailbox* mailbox, uint64_t ticket, const char* from, size_t bytes,
                        cudaStream_t stream) {
  peek<<<1, static_cast<unsigned>(bytes), 0, stream>>>(mailbox, ticket, from);
  return cudaGetLastError();
}

}  // namespace gpulab::cuda

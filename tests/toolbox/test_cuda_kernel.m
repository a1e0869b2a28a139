% parallel.gpu.CUDAKernel. Launches need a GPU, and are skipped without one.

%!shared source
%! source = strjoin({
%!   '__constant__ float weights[2];'
%!   '__global__ void axpy(double *y, const double *x, double a, int n) {'
%!   '  int k = blockIdx.x * blockDim.x + threadIdx.x;'
%!   '  if (k < n) y[k] += a * x[k];'
%!   '}'
%!   'extern "C" __global__ void reverse(float *x, int *count, float2 *z, float2 w) {'
%!   '  extern __shared__ float tile[];'
%!   '  tile[threadIdx.x] = x[threadIdx.x];'
%!   '  __syncthreads();'
%!   '  x[threadIdx.x] = weights[0] * tile[blockDim.x - 1 - threadIdx.x] + weights[1];'
%!   '  atomicAdd(count, 1);'
%!   '  *z = w;'
%!   '}'}, "\n");

%!error <no file missing.ptx> parallel.gpu.CUDAKernel('missing.ptx', 'float *');
%!error <needs its source or a prototype> parallel.gpu.CUDAKernel(".version 8.0\n");
%!error <strings> parallel.gpu.CUDAKernel(3);

%!testif ; ~strncmp(getenv('GPULAB_DEVICE'), 'cuda', 4)
%! fail('parallel.gpu.CUDAKernel(source, "axpy")', 'needs an NVIDIA GPU');

%!testif ; strncmp(getenv('GPULAB_DEVICE'), 'cuda', 4)
%! k = parallel.gpu.CUDAKernel(source, 'axpy');
%! assert({k.EntryPoint, k.NumRHSArguments, k.MaxNumLHSArguments}, {'_Z4axpyPdPKddi', 4, 1});
%! assert(k.ArgumentTypes, {'inout double vector', 'in double vector', 'in double scalar', 'in int32 scalar'});
%! assert(existsOnGPU(k));
%! k.ThreadBlockSize = 128;
%! k.GridSize = 8;
%! y = gpuArray(1:1000) + 1;
%! assert(gather(feval(k, y, single(1:1000), 2, 1000)), 3 * (1:1000) + 1);
%! assert(gather(y), 2:1001);
%! assert(gather(feval(k, [], [], 2, 0)), []);
%! fail('feval(k, single(y), y, 2, 1000)', 'argument 1');
%! fail('feval(k, y, y, [1 2], 1000)', 'argument 3');
%! fail('feval(k, y)', 'takes 4 arguments');
%! fail('k.ThreadBlockSize = [64 64]', 'threads in a block');
%! k.GridSize = [1 70000];
%! fail('feval(k, y, y, 2, 1000)', 'GridSize');
%! assert(gather(sum(y)), 501500);

%!testif ; strncmp(getenv('GPULAB_DEVICE'), 'cuda', 4)
%! k = parallel.gpu.CUDAKernel(source, 'reverse');
%! k.ThreadBlockSize = 64;
%! k.SharedMemorySize = 256;
%! setConstantMemory(k, 'weights', single([2 1]));
%! [x, count, z] = feval(k, 1:64, 0, 0, 1 + 2i);
%! assert({gather(x), gather(count), gather(z)}, {single(2 * (64:-1:1) + 1), int32(64), single(1 + 2i)});
%! fail('setConstantMemory(k, "weights", [2 1])', 'holds 8 bytes');
%! fail('setConstantMemory(k, "absent", 1)', 'no symbol');
%! fail('parallel.gpu.CUDAKernel("__global__ void f() { oops; }")', 'oops');

%!testif ; strncmp(getenv('GPULAB_DEVICE'), 'cuda', 4)
%! ptx = strjoin({'.version 7.0', '.target sm_50', '.address_size 64', ...
%!                '.visible .entry put(.param .u64 to, .param .u32 value) {', '.reg .b32 %r; .reg .b64 %a;', ...
%!                'ld.param.u64 %a, [to]; ld.param.u32 %r, [value]; st.u32 [%a], %r; ret;', '}', ''}, "\n");
%! file = [tempname() '.ptx'];
%! unwind_protect
%!   handle = fopen(file, 'w'); fputs(handle, ptx); fclose(handle);
%!   k = parallel.gpu.CUDAKernel(file, 'int *, int');
%! unwind_protect_cleanup
%!   unlink(file);
%! end_unwind_protect
%! assert(gather(feval(k, [0 5], 42)), int32([42 5]));
%! fail('parallel.gpu.CUDAKernel(strrep(ptx, "ret;", "nonsense;"), "int *, int")', 'CUDAKernel');
%! reset(gpuDevice());
%! fail('feval(k, [0 5], 42)', 'reset');

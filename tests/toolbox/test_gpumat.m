% GPUmat's interface, against plain Octave.

%!function is(A, kind, expected, tolerance)
%!  if nargin < 4, tolerance = 0; end
%!  assert(class(A), kind);
%!  assert(gather(A), cast(expected, kind(4:end)), tolerance);
%!endfunction

%!function stays_on_device(before, outputs)
%!  after = gpuStats();
%!  assert([after.hostFallbacks - before.hostFallbacks, after.bytesToHost - before.bytesToHost], [0, sizeof(outputs)]);
%!endfunction

%!test
%! assert(~GPUstart(1));
%! assert(regexp(evalc('GPUstart; GPUstart'), 'started on device.*already') > 0);
%! assert(GPUstart(1) && GPUsync() == 0 && GPUmem() > 0 && GPUisDoublePrecision());
%! [status, count] = cudaGetDeviceCount(0);
%! [~, bytes] = cudaGetDeviceMemory(GPUgetActiveDeviceNumber());
%! [~, major] = cudaGetDeviceMajorMinor(0);
%! assert({status, count, bytes, major}, {0, gpuDeviceCount(), gpuDevice().TotalMemory, fix(str2double(gpuDevice().ComputeCapability))});
%! assignin('base', 'stopped', GPUsingle(1));
%! GPUstop;
%! assert(~GPUstart(1) && ~evalin('base', 'exist("stopped", "var")'));
%!error <oops \(status 3\)> cublasCheckStatus(3, 'oops')
%!error <no device 100> GPUdeviceInit(99)
%!error <ordinary function> GPUcompileStart('f')
%!error <CUDAKernel> GPUuserModuleLoad('a', 'b')

%!test
%! ## Handles.
%! A = GPUsingle([1 2 3]);
%! [B, C, D, pending] = deal(A, clone(A), GPUsingle(A), A + 1);
%! B(2) = 9;
%! GPUplus(A, 1, A);
%! is(A, 'GPUsingle', [2 10 4]); is(B, 'GPUsingle', [2 10 4]);
%! is([C; D; pending], 'GPUsingle', [1 2 3; 1 2 3; 2 3 4]);
%! B++;
%! is([A, B], 'GPUsingle', [2 10 4 3 11 5]);
%! assert({class(single(A)), double(A), int32(A), single(GPUsingle), isa(A, 'GPUtype')}, {'single', [2 10 4], int32([2 10 4]), [], true});
%! assert(evalc('A'), "A =\n\n    2   10    4\n\nSingle precision REAL GPU type.\n");
%! E = GPUdouble([pi pi]);
%! E(1) = A(1);
%! is(E, 'GPUdouble', [2 pi]);

%!test
%! x = [1 -2; 3 0.5];
%! [S, D] = deal(GPUsingle(x), GPUdouble(x));
%! before = gpuStats().hostFallbacks;
%! is(S + D, 'GPUsingle', 2 * x); is(D > 0, 'GPUsingle', x > 0); is(D > S, 'GPUsingle', zeros(2)); is(~D', 'GPUsingle', zeros(2));
%! is(D .* [1 2], 'GPUdouble', x .* [1 2]); is(max(S), 'GPUsingle', max(x)); is(D \ [1; 2], 'GPUdouble', x \ [1; 2], 1e-14);
%! is(D(D > 0), 'GPUdouble', x(x > 0)); is(D(GPUsingle([4 1])), 'GPUdouble', [0.5 1]); assert(x(S > 0), x(x > 0));
%! is(acos(D), 'GPUdouble', [0 NaN; NaN pi / 3], 1e-15); is(sqrt(GPUsingle([4 -1])), 'GPUsingle', [2 NaN]);
%! is(bsxfun(@plus, D, D(1, :)), 'GPUdouble', x + x(1, :));
%! is(zeros(2, 3, GPUsingle), 'GPUsingle', zeros(2, 3)); is(ones([1 2], D), 'GPUdouble', [1 1]);
%! is(colon(1, 2, 5, GPUsingle), 'GPUsingle', [1 3 5]); is(colon(1, 3, D), 'GPUdouble', 1:3);
%! assert([getType(zeros(2, complex(GPUsingle))), getType(D), getSizeOf(D), getSize(D, 2)], [1 2 8 2]);
%! cube = reshape(1:12, 2, 3, 2);
%! is(fft3(GPUdouble(cube)), 'GPUdouble', fftn(cube), 1e-13); is(ifft3(fft3(GPUdouble(cube))), 'GPUdouble', cube, 1e-13);
%! is(eye(2, GPUdouble), 'GPUdouble', [1 0; 0 1]);
%! assert({class(rand(2, 3, S)), size(randn(2, 3, D)), class(gpuArray(S))}, {'GPUsingle', [2 3], 'gpuArray'});
%! assert(gpuStats().hostFallbacks, before);
%! warning('off', 'gpulab:hostFallback', 'local');
%! is(hankel(D(1, :)), 'GPUdouble', hankel(x(1, :)));

%!test
%! ## Comparisons give single precision, and 1x1 results are host scalars.
%! D = GPUdouble([1 2 3]);
%! for f = {@eq, @ne, @lt, @le, @gt, @ge, @and, @or}
%!   is(f{1}(D, GPUdouble([2 2 0])), 'GPUsingle', f{1}([1 2 3], [2 2 0]));
%! end
%! is(D .* isfinite(D), 'GPUdouble', [1 2 3]);
%! scalars = {sum(D), D(2), D * D', slice(D, END), sum(GPUsingle([1 2i])), GPUdouble(2) > 1, zeros(1, 1, D), isequal(D, D)};
%! expected = {6, 2, 14, 3, single(1 + 2i), single(1), 0, true};
%! for k = 1:numel(scalars), assert(scalars{k}, expected{k}); end
%! is(GPUsingle(2), 'GPUsingle', 2);
%! is(colon([1 5], 2, [9 20], GPUsingle), 'GPUsingle', 1:2:9); is(colon(D, [4; 1], GPUdouble), 'GPUdouble', 1:4);
%! is(colon([], 4, GPUdouble), 'GPUdouble', zeros(1, 0));

%!test
%! [x, y] = deal([0.25 0.5; 0.75 0.125], [1 0.5; 2 0]);
%! R = zeros(2, GPUdouble);
%! for name = strsplit('abs acos asin asinh atan atanh ceil conj cos cosh exp floor log log10 log1p log2 not round sin sinh sqrt tan tanh uminus real imag transpose ctranspose')
%!   feval(['GPU' name{1}], GPUdouble(x), R);
%!   is(R, 'GPUdouble', feval(name{1}, x), 1e-14);
%! end
%! for name = strsplit('plus minus times rdivide ldivide power mtimes eq ne lt le gt ge and or')
%!   feval(['GPU' name{1}], GPUdouble(x), GPUdouble(y), R);
%!   is(R, 'GPUdouble', feval(name{1}, x, y), 1e-14);
%! end
%! GPUones(R); is(R, 'GPUdouble', ones(2));
%! GPUeye(R); is(R, 'GPUdouble', [1 0; 0 1]);
%! GPUrand(R); assert(numel(unique(double(R))), 4);
%!error <result is 1x2, but the last argument is 1x1> GPUexp(GPUsingle([1 2]), GPUsingle(1))
%!error <real double, but the last argument is real single> GPUexp(GPUdouble(1), GPUsingle(1))
%!error <must be a GPUsingle> GPUexp(GPUdouble(1), 1)

%!test
%! x = magic(4);
%! A = GPUdouble(x);
%! is(slice(A, [END, -1, 2], {[1 1 3]}), 'GPUdouble', x(4:-1:2, [1 1 3])); is(slice(A, END - 1, ':'), 'GPUdouble', x(3, :));
%! assign(1, A, 0, [1, 2, END], 2); x(1:2:end, 2) = 0;
%! P = zeros(1, 4, GPUdouble); assign(0, P, A, 1, ':'); is(P, 'GPUdouble', x(1, :));
%! memCpyHtoD(P, [7 8 9], 2, 2); memCpyDtoD(P, A, 4, 1); is(P, 'GPUdouble', [16 7 8 16]);
%! fail('memCpyHtoD(P, 1:3, 3, 3)', 'do not fit');
%! setSize(A, 3); is(A, 'GPUdouble', x(1:3)); setSize(A, [2 8]); is(A, 'GPUdouble', reshape(x, 2, 8));
%! Z = GPUsingle(); setSize(Z, [1 6]); setComplex(Z); GPUallocVector(Z);
%! GPUfill(Z, 1, 2, 4, 0, 0, 0); GPUfill(Z, 5, 0, 0, 3, 1, 1); is(Z, 'GPUsingle', [1 3 5+5i 7 1 3+5i]);
%! [re, im] = deal(zeros(1, 6, GPUsingle), zeros(1, 6, GPUsingle));
%! unpackfC2C(Z, re, im); packfC2C(im, re, Z); is(Z, 'GPUsingle', [0 0 5 0 0 5] + [1 3 5 7 1 3] * 1i);

%!test
%! x = single([3 -7 1 2]);
%! [X, Y] = deal(GPUsingle(x), ones(1, 4, GPUsingle));
%! [px, py] = deal(getPtr(X), getPtr(Y));
%! assert([cublasIsamax(4, getPtr(X + 0), 1), cublasIsamin(4, px, 1), cublasSasum(2, px + 4, 2), cublasSnrm2(1, px, 1), cublasSdot(4, px, 1, py, 1)], [2 3 9 3 -1]);
%! cublasSaxpy(2, 2, px, 1, py, 2); is(Y, 'GPUsingle', [7 1 -13 1]);
%! cublasScopy(4, px, -1, py, 1); cublasSscal(1, 5, py + 3 * sizeoffloat, 1); is(Y, 'GPUsingle', [2 1 -7 15]);
%! cublasSrot(4, px, 1, py, 1, 0, 1); is([X; Y], 'GPUsingle', [2 1 -7 15; -x]);
%! [~, p] = cublasAlloc(4, 4, 0);
%! cublasSetVector(4, 4, x, 1, p, 1); cublasCaxpy(2, 1i, p, 1, p, 1);
%! assert(nthargout(2, @cublasGetVector, 4, 4, p, 1, x, 1), single([10 -4 -1 3]));
%! fail('cublasSasum(5, p, 1)', 'would reach byte 20');
%! cublasFree(p);
%! fail('cublasSasum(1, p, 1)', 'does not point');
%! [a, b, c] = deal([1 2i; 3 4; 5 6], [1 0; 2 1i], ones(3, 2) * 1i);
%! C = GPUsingle(c);
%! cublasCgemm('c', 'n', 2, 2, 2, 2, getPtr(GPUsingle(a)), 3, getPtr(GPUsingle(b)), 2, 1, getPtr(C), 3);
%! c(1:2, :) += 2 * a(1:2, :)' * b;
%! is(C, 'GPUsingle', c);

%!test
%! for n = [4 5]
%!   x = reshape(mod(1:3 * n, 7), n, 3);
%!   [X, Z, H] = deal(GPUsingle(x), complex(GPUsingle(x)), zeros(3, 3, complex(GPUsingle)));
%!   [~, plan] = cufftPlan2d(0, 3, n, cufftType().CUFFT_R2C);
%!   cufftExecR2C(plan, getPtr(X), getPtr(H)); is(H, 'GPUsingle', fft2(x)(1:3, :), 1e-4);
%!   cufftExecC2R(plan, getPtr(H), getPtr(X)); is(X, 'GPUsingle', 3 * n * x, 1e-4);
%!   [~, lines] = cufftPlan1d(0, n, cufftType().CUFFT_C2C, 3);
%!   cufftExecC2C(lines, getPtr(Z), getPtr(Z), cufftTransformDirections().CUFFT_INVERSE); is(Z, 'GPUsingle', n * ifft(x), 1e-4);
%!   assert(cufftDestroy(plan) + cufftDestroy(lines), cufftResult().CUFFT_SUCCESS);
%! end

%!test
%! addpath(fullfile(fileparts(getenv('GPULAB_TEST_FILE')), '..', '..', 'examples', 'gpumat'));
%! [data, w] = deal(double(rand(20, 128) > 0.7), 0.1 * randn(20, 8));
%! before = gpuStats();
%! evalc('[weights, errors] = gpumat_rbm(data, w, 3);');
%! stays_on_device(before, {weights, errors});
%! sigmoid = @(a) 1 ./ (1 + exp(-a));
%! for first = repmat([1 65], 1, 3)
%!   v0 = data(:, first:first + 63); h0 = sigmoid(w' * v0); v1 = sigmoid(w * h0);
%!   w += 0.1 * (v0 * h0' - v1 * sigmoid(w' * v1)') / 64;
%! end
%! assert(double(weights), w, 1e-5);
%! assert(all(diff(errors) < 0));
%!
%! e = 1 + rand(12, 11);
%! before = gpuStats();
%! [field, spectrum] = gpumat_fdtd(e, 32);
%! stays_on_device(before, {field, spectrum});
%! [ez, hx, hy, probe] = deal(zeros(12, 11), 0, 0, zeros(32, 1));
%! for t = 1:32
%!   hx -= diff(ez, 1, 2) / 2; hy += diff(ez) / 2;
%!   ez(2:11, 2:10) += (diff(hy(:, 2:10)) - diff(hx(2:11, :), 1, 2)) ./ e(2:11, 2:10) / 2;
%!   ez(4, 5) += exp(-((t - 12) / 4) ^ 2);
%!   probe(t) = ez(9, 7);
%! end
%! assert({field, spectrum}, {ez, abs(fft(probe))}, 1e-12);

% Fourier transforms. On a GPU, lengths that are powers of two run within fused kernels.

%!function [out, kernels] = on_device(f, inputs, eager)
%!  inputs = cellfun(@gpuArray, inputs, 'UniformOutput', false);
%!  wait(gpuDevice());
%!  gpuStats('reset');
%!  __gpu_setting__('eager', eager);
%!  restore = onCleanup(@() __gpu_setting__('eager', false));
%!  out = cellfun(@gather, f(inputs{:}), 'UniformOutput', false);
%!  kernels = gpuStats().kernels;
%!endfunction

%!function out = split_steps(psi, v, dim)
%!  for step = 1:3
%!    psi = ifft(exp(1i * v) .* fft(psi .* (1 + abs(psi) .^ 2 / 99), [], dim), [], dim);
%!  end
%!  out = {psi};
%!endfunction

%!function out = gradient_of(p, v)
%!  spectrum = v(:, 1) .* fft2(p);
%!  across = real(ifft2(v(1, :) .* spectrum));
%!  out = {p - real(ifft2(1i * spectrum)), across, sum(abs(fft2(across) + fft2(v)))};
%!endfunction

%!function v = run_lines(lines, varargin)
%!  % Copies, so that kernels may take over their memory.
%!  v = cellfun(@(x) x + 1, varargin, 'UniformOutput', false);
%!  gather(v{1}(1));
%!  eval(lines);
%!endfunction

%!function lines = random_lines(count)
%!  forms = {'fft(A, [], D) / 8', 'ifft(A, [], D) * 8', 'ifft(sign(B + 9) .* fft(A, [], D), [], D) / 4 + A', 'A + B / 2', ...
%!           'A ./ (1 + abs(B))', 'real(ifft2(fft2(A)))', 'fft(A, [], D) / 8 - ifft(B, [], D)', 'A - mean(B, D) / 2', ...
%!           'circshift(A, 3, D)', 'transpose(A)', 'A + gather(B(2))', 'cumsum(A, D) / 64', '[A(:, 2:end), B(:, 1)]'};
%!  lines = '';
%!  for k = 1:count
%!    names = arrayfun(@(n) sprintf('v{%d}', n), randi(3, 1, 3), 'UniformOutput', false);
%!    form = regexprep(forms{randi(numel(forms))}, {'A', 'B', 'D'}, [names(1:2), {num2str(randi(2))}]);
%!    lines = [lines, names{3}, ' = ', form, ";\n"];
%!  end
%!endfunction

%!test
%! rand('state', 1);
%! for type = {'double', 'complex single'}, for shape = {[1 1], [1 8], [7 1], [6 5], [4 3 5], [0 3]}
%!   x = sample(type{1}, shape{1});
%!   for f = {@fft, @ifft, @fft2, @ifft2, @fftn, @ifftn, @(a) fft(a, 9), @(a) ifft(a, 2, 2), @(a) fft2(a, 3, 8)}
%!     if isempty(x) || isscalar(x), if ~any(strcmp(func2str(f{1}), {'fft', 'ifft'})), continue; end, end
%!     same_as_host(f{1}, {x}, 'ulps', 16, 'scale', 'max');
%!   end
%! end, end

%!test
%! % Every power of two, along each dimension, with a last block that is not full.
%! rand('state', 2);
%! types = {'complex double', 'single', 'complex single', 'double'};
%! for power = 1:14, for dim = 1:2
%!   shape = {[2^power 3], [5 2^power 2]}{dim};
%!   x = sample(types{mod(power + dim, 4) + 1}, shape);
%!   same_as_host(@(a) fft(a, [], dim), {x}, 'ulps', 16, 'scale', 'max');
%!   same_as_host(@(a) ifft(a, [], dim), {x}, 'ulps', 16, 'scale', 'max');
%! end, end

%!test
%! % Real data has an exactly symmetric spectrum, whose inverse is exactly real.
%! for shape = {[14 15], [2048 2], [32 512], [8 4 64], [64 3]}, for type = {'double', 'single'}
%!   x = gpuArray(cast(sin(reshape(1:prod(shape{1}), shape{1})), type{1}));
%!   spectrum = gather(fftn(x));
%!   mirror = arrayfun(@(n) [1, n:-1:2], shape{1}, 'UniformOutput', false);
%!   assert(isequal(spectrum, conj(spectrum(mirror{:}))));
%!   y = ifftn(fftn(ifftn(fftn(x) .* fftn(x))));
%!   assert(all(gather(1 ./ imag(y(:))) == Inf));
%! end, end

%!test
%! % Fusing changes no bit.
%! rand('state', 3);
%! inputs = {complex(rand(256, 64), rand(256, 64)), rand(256, 64)};
%! for f = {@(z, v) split_steps(z, v, 1), @(z, v) split_steps(single(z), v, 2), @gradient_of, ...
%!          @(z, v) {abs(fftshift(fft2(ifftshift(v)))), fft(z(1:200, :), 256), fft(single(fft(z))), fft(sqrt(v))(:, 2)}}
%!   fused = on_device(f{1}, inputs, false);
%!   assert(isequal(fused, on_device(f{1}, inputs, true)));
%!   expected = f{1}(inputs{:});
%!   for k = 1:numel(expected)
%!     assert(norm(fused{k} - expected{k}, 'fro') <= 30 * eps(class(expected{k})) * norm(expected{k}, 'fro'));
%!   end
%! end

%!test
%! % Nor in random programs.
%! for seed = 1:scaled(40, 2)
%!   rand('state', seed);
%!   lines = random_lines(10);
%!   program = @(varargin) run_lines(lines, varargin{:});
%!   inputs = {complex(rand(64), rand(64)), complex(rand(64), rand(64)), rand(64)};
%!   fused = on_device(program, inputs, false);
%!   assert(isequal(fused, on_device(program, inputs, true)), 'seed %d:\n%s', seed, lines);
%!   expected = program(inputs{:});
%!   assert(norm([fused{:}] - [expected{:}], 'fro') < 1e-11 * norm([expected{:}], 'fro'));
%! end

%!testif ; strncmp(getenv('GPULAB_DEVICE'), 'cuda', 4)
%! [~, kernels] = on_device(@(x, h) {real(ifft2(h .* fft2(2 * x)))}, {rand(64), rand(64)}, false);
%! assert(kernels, 3);

%!error <sqrt> gather(ifft(fft(sqrt(gpuArray([1 -1 2 3])))))

%!test
%! ## Long strided lines, which a GPU transposes first.
%! x = sample('complex double', [3 4101 2]);
%! sweep({@(a) fft(a, [], 2), @(a) ifft(a, [], 2)}, {x, x(:, :, 1)}, 'ulps', 16, 'scale', 'max');

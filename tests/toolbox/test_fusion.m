% Laziness is invisible, bounded, and makes few kernels.

%!function out = run_program(lines, v, mode)
%!  [m, n] = size(v{1});
%!  seen = [];
%!  if nargin > 2
%!    v = cellfun(@gpuArray, v, 'UniformOutput', false);
%!    __gpu_setting__('eager', strcmp(mode, 'eager'));
%!    __gpu_setting__('wide', strcmp(mode, 'wide'));
%!  end
%!  unwind_protect
%!    eval(strjoin(lines', "\n"));
%!    out = [cellfun(@gather, v, 'UniformOutput', false), {seen}];
%!  unwind_protect_cleanup
%!    __gpu_setting__('eager', false);
%!    __gpu_setting__('wide', false);
%!  end_unwind_protect
%!endfunction

%!function check_programs(seeds, steps)
%!  shapes = {[6 8], [12 12], [5 131], [130 7], [96 100], [2100 6]};
%!  for seed = seeds
%!    rand('state', seed);
%!    lines = random_program(steps);
%!    v = arrayfun(@(k) randi(15, shapes{mod(seed, end) + 1}), 1:4, 'UniformOutput', false);
%!    if size(v{1}, 1) > 500, lines(~cellfun('isempty', strfind(lines, ''' * v'))) = []; end
%!    expected = run_program(lines, v);
%!    for mode = {'fused', 'eager', 'wide'}(1:2 + (mod(seed, 4) == 0))
%!      assert(isequal(run_program(lines, v, mode{1}), expected), 'seed %d, %s:\n%s', seed, mode{1}, strjoin(lines', "\n"));
%!    end
%!  end
%!endfunction

%!function count = kernels_for(f)
%!  wait(gpuDevice());
%!  gpuStats('reset');
%!  result = f();
%!  wait(gpuDevice());
%!  count = gpuStats().kernels;
%!endfunction

%!test check_programs(1:scaled(300, 16), 12);
%!test check_programs(1000 + (1:scaled(40, 1)), 120);

%!test
%! ## Rounding in sums, scans and transcendental functions does not depend on fusion either.
%! lines = {'v{1} = exp(sin(v{1}) .* v{2} - v{3} / 7) + v{4} .^ 0.3;'; 'v{2} = v{1} - mean(v{1} .* v{2}, 2);'; ...
%!          'v{3} = cumsum(erf(v{2}), 1) ./ sum(abs(v{2}), 1);'; 'v{4} = abs(exp(1i * v{3}) .* v{4}) / norm(v{3}(:));'; ...
%!          'v{1}(2:end, :) = log1p(v{4}(1:end-1, :)) * 3 + v{1}(2:end, :);'};
%! rand('state', 1);
%! for type = {'double', 'single'}, for shape = {[7 5], [1001 67]}
%!   v = arrayfun(@(k) rand(shape{1}, type{1}), 1:4, 'UniformOutput', false);
%!   fused = run_program(lines, v, 'fused');
%!   assert(isequal(fused, run_program(lines, v, 'eager'), run_program(lines, v, 'wide')));
%!   assert(fused, run_program(lines, v), 1000 * eps(type{1}));
%! end, end

%!test
%! x = gpuArray(rand(64));
%! assert(kernels_for(@() sqrt(x .* x + 1) - exp(x') / 2), 1);
%! assert(kernels_for(@() sum((x(1:end-1, :) - circshift(x(2:end, :), 1, 2)) .^ 2, 2)), 1);
%! assert(kernels_for(@() {sin(x) + 1, sin(x) - 1, sum(sin(x)), max(sin(x))}), 1);
%! assert(kernels_for(@() sum(circshift(x, 1, 1)(:) .* circshift(x, 1, 2)(:))), 1);
%! assert(kernels_for(@() x' * x(:, 1:8)), 1);

%!function u = waves(u, steps)
%!  v = u;
%!  for k = 1:steps
%!    w = u;
%!    w(2:end-1, :) = u(1:end-2, :) + u(2:end-1, :) + u(3:end, :) - v(2:end-1, :);
%!    [u, v] = deal(w, u);
%!  end
%!endfunction

%!test
%! ## A slice that two passes share is read from its array, not stored beside it.
%! x = gpuArray(rand(64));
%! assert(kernels_for(@() waves(x, 30)) <= 30);

%!test
%! ## A factor before a matrix product is applied to the smaller result.
%! [x, r] = deal(gpuArray(magic(64)), gpuArray([1; -1; zeros(62, 1)]));
%! wait(gpuDevice());
%! gpuStats('reset');
%! held = gpuStats().peakBytes;
%! assert(gather([-x * r, 0.25 * x' * r]), [-magic(64) * gather(r), 0.25 * magic(64)' * gather(r)]);
%! assert(gpuStats().peakBytes - held < 8 * numel(x));
%! assert(1 ./ gather(-x * (0 * r)), Inf(64, 1));

%!test
%! ## A bank of filters is cut into kernels that stay quick to compile.
%! x = gpuArray(magic(9));
%! total = 0;
%! gpuStats('reset');
%! for k = 1:30, total = total + conv2(x, k * ones(5), 'same'); end
%! total = gather(total);
%! assert(gpuStats().kernels >= 10);
%! assert(total, conv2(magic(9), 465 * ones(5), 'same'));

%!test
%! ## Scalars and sizes are arguments.
%! f = @(n, s) gather(sum(s * gpuArray(ones(n, n + 1))(2:end, :) + 1, 2));
%! f(5, 2);
%! gpuStats('reset');
%! for n = 6:20, f(n, n / 3); end
%! assert(gpuStats().compiles, 0);

%!test
%! x = gpuArray(zeros(1, 100));
%! for k = 1:5000, x = x + 1; end
%! gpuStats('reset');
%! resident = memory().ram_used_octave;
%! for k = 1:995000, x = x + 1; end
%! assert(gpuStats().compiles, 0);
%! assert(gpuStats().peakBytes < 1e4);
%! assert(memory().ram_used_octave - resident < 20e6);
%! assert(gather(x), repmat(1e6, 1, 100));

%!test
%! fresh = ones(12.5e6, 1);
%! total = gpuArray(0);
%! gpuStats('reset');
%! for k = 1:20, total = total + gpuArray(fresh); end
%! assert(gather(min(total)), 20);
%! assert(gpuStats().peakBytes < 450e6);

%!test
%! ## More arguments than fit in a kernel's parameter block.
%! x = gpuArray([1i 2]);
%! for k = 1:300, x = x + k * 1i; end
%! assert(gather(x), [1i 2] + 45150i);

%!test
%! ## Circular shifts of shifts are one view, however many.
%! rand('state', 4);
%! for trial = 1:scaled(60, 6)
%!   [x, by] = deal(rand(randi([2 7], 1, 2)), randi([-7 7], 3, 2));
%!   same_as_host(@(a) circshift(circshift(circshift(a, by(1, :)) + a, by(2, :)), by(3, :)) - ifftshift(fftshift(a)), {x});
%! end
%! g = gpuArray(rand(64, 48));
%! assert(kernels_for(@() ifftshift(2 * fftshift(g)) + circshift(1 + circshift(g, [1 2]), [3 4])), 1);

%!test
%! ## A GPU covers a large stencil in strips of several columns.
%! rand('state', 5);
%! for shape = {[513 271], [1030 17 9]}
%!   same_as_host(@(a) circshift(a, 1, 2) + circshift(a, -1, 2) - 2 * a, {rand(shape{1})});
%!   same_as_host(@(a) subsasgn(a, substruct('()', {2:rows(a), 2:16, ':'}), a(2:end, 1:15, :) + a(1:end-1, 3:17, :)), ...
%!                {rand(shape{1}, 'single')});
%! end
%! same_as_host(@(a) a .* a(:, 1) + 1, {rand(2^20 + 3, 3, 'single')});

%!test
%! ## Updates that read the same arrays share a kernel, whatever comes between them.
%! [u, v, f] = deal(gpuArray(rand(300)), gpuArray(rand(300)), gpuArray(rand(300, 300, 3, 'single')));
%! assert(kernels_for(@() {circshift(u, 1) + v, circshift(u, 1, 2) - 1}), 1);
%! weights = gpuArray(cat(3, 1, 2, 3));
%! assert(kernels_for(@() {sum(f, 3), sum(f .* weights, 3)}), 2);

%!test
%! ## A test of a whole array stores nothing but its answer.
%! [x, y] = deal(gpuArray(rand(300)), gpuArray(rand(300)));
%! for f = {@() isequal(x, y), @() isequaln(x, y), @() issymmetric(x), @() issorted(x(:))}
%!   stores = gpuProfile(f{1}).stores;
%!   assert(sum([stores.amount]) < 100);
%! end

%!test
%! ## A sum over a few coordinates fuses with its readers.
%! [x, centres] = deal(gpuArray(rand(5000, 3)), gpuArray(rand(1, 3, 20)));
%! assert(kernels_for(@() min(sum((x - centres) .^ 2, 2), [], 3)), 1);
%! ## After a long expression it is a kernel of its own, and gives the same bits.
%! lines = {'for k = 1:12, v{1} = v{1} .* v{2} + 0.3; end', 'v{3} = [sum(v{1}, 2), prod(v{1}, 2)];', 'v{4} = sum(v{1}, 1);'}';
%! for shape = {[3 700], [4 9], [7 4], [40 9], [200 5], [700 8], [5000 3], [5 300]}
%!   v = arrayfun(@(k) rand(shape{1}), 1:4, 'UniformOutput', false);
%!   assert(isequal(run_program(lines, v, 'fused'), run_program(lines, v, 'eager')));
%! end

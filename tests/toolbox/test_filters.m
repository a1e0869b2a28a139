% Filters, polynomials and interpolation.

%!shared tame, near
%! rand('state', 5);
%! tame = awkward_inputs('few');
%! tame = tame(cellfun(@(x) all(abs(x(:)) < 200), tame));
%! near = {'ulps', 32, 'scale', 'max'};

%!test
%! sweep({@(x) conv(x, [1 2 3]), @(x) conv([1; 2], x), @(x) conv(x, [1 2], 'same'), @(x) conv(x, [1 2 3], 'valid'), ...
%!        @(x) filter2([1 2; 3 4], x), @(x) filter2(x, magic(5), 'valid'), @(x) filter2([1 2 3], x, 'full')}, tame, near{:}, ...
%!       'fallback', @(x) ~ismatrix(x));
%! sweep({@(x) polyval([1 -2 0.5], x), @(x) polyval(single(3), x), @(x) polyval([], x), @(x) polyval(x, [1 2; 3 4]), ...
%!        @(x) polyval([1i 2], x, [], [1 2])}, awkward_inputs('few'), 'ulps', 4);

%!test
%! % Large kernels, of whole numbers so that the order of the sums cannot matter.
%! sizes = {[130 40], [9 9]; [5000 1], [77 1]; [1 3000], [1 1500]; [3 700], [2 31]; [300 9], [1 40]; [20 30], [45 41]; ...
%!          [150 90], [70 60]; [40 9 6], [3 5 4]; [9 8 7 3], [3 3 3]; [30 20 2 3], [6 6]; [4 5 3 6], [2 3 2 3]; [6 5 90], [1 1 27]};
%! for k = 1:rows(sizes)
%!   [a, w] = deal(randi(9, sizes{k, 1}) - 5, randi(9, sizes{k, 2}) - 5);
%!   for part = {'full', 'same', 'valid'}
%!     same_as_host(@(a, w) convn(a, w, part{1}), {a, w});
%!     same_as_host(@(a, w) convn(a, w, part{1}), {single(a), w});
%!   end
%! end
%! [a, w] = deal(randi(9, 130, 70), randi(9, 6, 7));
%! for type = {'double', 'single'}
%!   z = cast(complex(a, flipud(a)), type{1});
%!   for weights = {w, w.', complex(w, 2), complex(w(1:3, 1:3), 1), complex(ones(45, 41), 1)}
%!     same_as_host(@conv2, {z, weights{1}});
%!   end
%!   same_as_host(@conv2, {real(z), complex(w, 2)});
%! end
%! a(4, 5) = Inf;
%! same_as_host(@conv2, {a, w});
%! w(2, 3) = NaN;
%! same_as_host(@conv2, {a, w});

%!test
%! % A weight of zero hides Inf and NaN from conv2 and conv, but not from filter.
%! a = randi(9, 40, 12);
%! a([45 200]) = [Inf NaN];
%! for w = {[0 1 0; 1 -4 1; 0 1 0], eye(7), [0 0 1; 2 3 4], [0 0]}
%!   same_as_host(@(a) filter2(w{1}, a), {a});
%!   same_as_host(@(a) conv2(a, w{1}, 'same'), {a});
%!   same_as_host(@(a) conv(a(:), w{1}(:)), {a});
%!   same_as_host(@(a) filter(w{1}(:), 1, a), {a});
%! end
%! same_as_host(@(a) isfinite(conv2(a, complex(eye(3), eye(3)))), {a});
%! % Four dimensions, and a single weight, are summed within other kernels on the CPU too.
%! same_as_host(@convn, {reshape(a, 8, 5, 4, 3), reshape(mod(1:24, 5), 3, 2, 2, 2)});
%! same_as_host(@conv2, {a, 0});
%! same_as_host(@conv2, {single(a), [1e-60 0 1]});
%! same_as_host(@(a) conv2([1 0 1], [2 0 0 1], a), {a});

%!test
%! lines = tame(cellfun(@(x) ismatrix(x) && ~isempty(x), tame));
%! calls = {@(x) filter([1 2 3], 2, x), @(x) filter(1, [1 -0.5], x), @(x) filter([1 1], [2 -1 0.5], x, [], 2), @(x) filter(1, [1 -1], x), ...
%!          @(x) filter(1, [1 0 0.5], x)};
%! sweep(calls, lines, near{:}, 'results', 2);
%! sweep({@(x) filter([1 2 3], [1 0.25], x, [1 2 3; 4 5 6]), @(x) filter([1 2], 1, x, 1:4, 2), @(x) filter(1:9, 1, x(:), 1:8)}, ...
%!       {sample('double', [4 3])}, near{:}, 'results', 2);
%! sweep({@(x) filter(1, [1 -0.01], x), @(x) filter([1 1], 1, x)}, {[1 2 NaN ones(1, 2000)], []}, near{:});

%!test
%! % Clustered and repeated poles, against the host's recursion, whose own rounding they magnify.
%! x = randn(5000, 2);
%! for poles = {0.999, [0.9 0.9 0.9], 0.95 * exp([0.1i -0.1i 0.2i -0.2i]), [exp([0.3i -0.3i]), -1], [0.8 * exp(2i * pi * (1:7) / 7)]}
%!   a = real(poly(poles{1}));
%!   expected = filter([1 2 1], a, x);
%!   gpuStats('reset');
%!   assert(gather(filter([1 2 1], a, gpuArray(x))), expected, 1e-11 * max(abs(expected(:))));
%!   assert(gpuStats().hostFallbacks, 0);
%! end

%!test
%! % Single signals are filtered in double.
%! x = single(randn(5000, 1));
%! a = single(poly([0.99 0.98 0.97]));
%! expected = filter(1, double(a), double(x));
%! assert(gather(filter(1, a, gpuArray(x))), single(expected), eps('single') * max(abs(expected)));

%!test
%! % The CPU takes long signals through a serial loop.
%! long = {sample('double', [2e4 2]), sample('complex single', [3 6000 2]), [ones(1, 4e4), NaN, 1, 1]};
%! sweep({@(x) filter([1 1], [2 -1 0.5], x), @(x) filter(1, [1 0 0 0.5], x(:, 1:end - 3, :), [], 2)}, long, near{:}, 'results', 2);

%!test
%! % Long signals are cut into runs: on the CPU the shorter of these, and on a GPU the longer.
%! for n = [3001, 2^20 + 3]
%!   x = sample('double', [2 n]);
%!   x(2, end - 5) = NaN;
%!   for a = {[1 -0.99], [1 -1 0.9], [1 0 0 0.5]}
%!     same_as_host(@(x) filter([1 1], a{1}, x, [], 2), {x}, near{:});
%!   end
%! end

%!test
%! points = [-1 1 1.5 2.25 4; 3 NaN 9 3.5 2];
%! given = {};
%! for x = {1:4, [1 1.5 3 4], [4 3 2 1], [3 1 4 2], single(1:4)}
%!   given = [given, {{x{1}, sample('double', [1 4]), points}, {x{1}, sample('complex single', [4 2]), points(:)'}}];
%! end
%! calls = {@interp1, @(x, y, p) interp1(x, y, p, 'nearest'), @(x, y, p) interp1(x, y, p, 'linear', 'extrap'), ...
%!          @(x, y, p) interp1(x, y, p, 'linear', 0), @(x, y, p) interp1(y, p)};
%! sweep(calls, given, near{:}, 'device', 2);
%! sweep(calls, given, near{:}, 'device', [1 3]);
%! assert(isna(gather(interp1(gpuArray([1 2]), [0 1]))), [true false]);
%! assert(isna(gather(interp1(gpuArray(single([1 2])), [0 1]))), [true false]);

%!test
%! [X, Y] = meshgrid([0 1 3 4], [3 2 1]);
%! p = 5 * rand(2, 5);
%! q = 4 * rand(2, 5);
%! sweep({@interp2, @(v) interp2(v, 2), @(v) interp2(v, p, q), @(v) interp2(v, p, q, 'nearest'), @(v) interp2(v, p(1, :), q(:, 1), 'linear', 0), ...
%!        @(v) interp2(X, Y, v, p, q), @(v) interp2(X(1, :), Y(:, 1), v, p, q, 'nearest', 7), @(v) interp2(v, 1:0.5:3, 2)}, ...
%!       {sample('double', [3 4]), sample('single', [3 4]), sample('complex double', [3 4])}, near{:});

%!test
%! [p, q, r] = deal(4 * rand(2, 3, 2), 1 + 2 * rand(2, 3, 2), 1 + rand(2, 3, 2));
%! [X, Y, Z] = meshgrid([0 1 3 4], 1:3, [1 2]);
%! sweep({@interp3, @(v) interp3(v, p, q, r), @(v) interp3(v, p, q, r, 'nearest', 0), @(v) interp3(X, Y, Z, v, p, q, r), ...
%!        @(v) interp3(v, [1.5 2], [1.2 2.5], [1 1.7])}, {sample('double', [3 4 2])}, near{:});

%!test
%! for n = [6 7]
%!   x = sample('double', [n 4]);
%!   spectrum = fft(x);
%!   spectrum(5:end, :) = NaN;
%!   assert(gather(ifft(gpuArray(spectrum), 'symmetric')), x, 1e-14);
%!   spectrum = fft2(x);
%!   spectrum(5:end, :) = 9;
%!   assert(gather(ifft2(gpuArray(spectrum), 'symmetric')), x, 1e-14);
%!   assert(isreal(ifftn(gpuArray(spectrum), 'symmetric')));
%! end

% Badly scaled, nearly singular and exactly representable input gives the host's accuracy.

%!function assert_elementwise(f, inputs, ulps, varargin)
%!  same_as_host(f, inputs, 'ulps', ulps, varargin{:});
%!endfunction

%!test
%! ## Least squares with a column of timestamps, whose smaller singular value is below 2 * eps.
%! t = 1.7e9 + (0:3600)';
%! a = [ones(size(t)) t];
%! b = 20 + (t - t(1)) / 1000;
%! expected = [20 - 1.7e6; 1e-3];
%! assert(gather(gpuArray(a) \ b), expected, -1e-8);
%! assert(gather(b' / gpuArray(a')), expected', -1e-8);
%! assert(gather(gpuArray(a * 1i) \ b), expected * -1i, -1e-8);
%! centred = t - mean(t);
%! assert(gather(gpuArray(a') \ [1; t(1)]), 1 / 3601 - 1800 * centred / sumsq(centred), 1e-9);
%! assert_elementwise(@mldivide, {[a, zeros(size(t))], b}, 1e11, 'scale', 1e-3);

%!test
%! ## Dependent columns give the solution of least norm.
%! for a = {[1 2; 2 4; 3 6], magic(4)(:, [1 2 3 1])([1:4 1], :), ones(7, 3)}
%!   b = (1:rows(a{1}))';
%!   assert(gather(gpuArray(a{1}) \ b), pinv(a{1}) * b, 1e-12);
%! end

%!test
%! ## Entries whose squares overflow or underflow.
%! a = [4 1 2; 1 5 1; 2 1 6; 1 2 3];
%! for scale = {1e200, 1e-200, single(1e25), single(1e-25)}
%!   for f = {@svd, @pinv, @norm, @(x) rank(x), @(x) x \ [1; 2; 3; 5], @(x) eig(x(1:3, :)), @(x) inv(x(1:3, :)), ...
%!            @(x) abs(nthargout(2, @qr, x)), @(x) chol(x(1:3, :))}
%!     same_as_host(f{1}, {a * scale{1}}, 'ulps', 200, 'scale', 'max');
%!   end
%! end

%!test
%! ## A graded positive definite matrix keeps its relative accuracy in each element.
%! scales = 10 .^ [-6 3 0 6 -3]';
%! a = (hilb(5) + eye(5)) .* (scales * scales');
%! for f = {@inv, @det, @(a) a \ scales}, assert_elementwise(f{1}, {a}, 1000); end

%!test
%! rand('state', 1);
%! same_as_host(@det, {tril(randi(9, 60), -1) + eye(60)});
%! same_as_host(@inv, {complex(0, 0)});
%! same_as_host(@(x) interp1([0 49 98], [0 49 147], x), {0:98});

%!test
%! ## The oscillator's exact solution, and Ward's third example from SIAM J. Numer. Anal. 14, 1977.
%! [damping, frequency, t] = deal(5, sqrt(1e8 - 25), 1e-3);
%! expected = exp(-damping * t) * (cos(frequency * t) + damping / frequency * sin(frequency * t));
%! assert(double(gather(expm(gpuArray(single([0 1; -1e8 -10])) * t)(1))), expected, 1e-5);
%! assert_elementwise(@(a) expm(a), {[0 1e-8 0; -(2e10 + 4e8 / 6) -3 2e10; 200 / 3 0 -200 / 3]}, 4000);
%! randn('state', 1);
%! scales = 2 .^ (12 * (1:8)');
%! for a = {randn(8), complex(randn(8), randn(8)), randn(8) + 300 * eye(8)}
%!   actual = gather(expm(gpuArray(a{1} .* scales ./ scales'))) ./ scales .* scales';
%!   assert(actual, expm(a{1}), 1e-13 * norm(expm(a{1})));
%! end
%! same_as_host(@(a) expm(a), {[0 1e10; 0 0]});

%!test
%! alternating = repmat([2 ^ 900, -2 ^ -900], 1, 50);
%! for x = {0:1000, [1:1000 0], -(1:301), alternating, [alternating Inf], [1 NaN 0 1:9], [2 .^ -(1:60), 2 .^ (1:60)], ...
%!          single(0:100), single(repmat([2 ^ 100, 2 ^ -100], 1, 50)), [0 Inf 1:9], 1:18, [0:1000; 1:1001]', ...
%!          repmat(alternating, 1, 700), 0:70000, (0:1000) * 1i, [realmax ones(1, 9)]}
%!   assert_elementwise(@prod, x, 0);
%!   if isreal(x{1}) && x{1}(1) ~= -1 && iscolumn(x{1}'), assert_elementwise(@cumprod, x, 20 * (x{1}(end) == 0)); end
%! end

%!test
%! for x = {[1e20 1 -1e20], [1e300 -1e300 1e20 1 -1e20], [1e20 1 -1e20]' * [1 2i], repmat([2 ^ 60, 1, -2 ^ 60], 1, 1000), ...
%!          [realmax 1 -realmax], [1e-310 1 -1], [], single([1e10 1 -1e10]), int8([100 100])}
%!   same_as_host(@(x) sum(x, 'extra'), x);
%! end
%! same_as_host(@(x) sum(x, 2, 'extra'), {[1e20 1 -1e20; 1 2 3]});
%! same_as_host(@(x) sum(x, 'extra'), {[Inf 1]}, 'fallback', true);

%!test
%! impulse = [1 zeros(1, 99)];
%! for a = {conv([1 0 -1], [1 0 0 0 0 -1]), [1 -1 -1], [1 -1 1], [1 -3]}
%!   same_as_host(@(x) filter(1, a{1}, x), {impulse}, 'fallback', true);
%! end
%! for a = {[1 -1], [1 -2 1], [1 -3 3 -1], [1 0 0 1], [1 1 -1 -1], [1 -0.5]}
%!   same_as_host(@(x) filter(1, a{1}, x), {impulse});
%! end
%! same_as_host(@(x) filter(1, [1 -3 2], x), {[1 -2 zeros(1, 200)]}, 'fallback', true);
%! same_as_host(@(x) filter(1, [1 -1.5], x), {[1 -1.5 zeros(1, 200)]}, 'fallback', true);

%!test
%! for b = {1, [1 1], [1 -1], [1 2 1]}, for a = {[1 -0.5], [1 0.5], [1 -0.5 -0.25], [1 0]}, for bad = [Inf NaN]
%!   assert_elementwise(@(x) filter(b{1}, a{1}, x), {[1 2 bad 1:9]}, 20, 'fallback', isinf(bad) && ~isscalar(b{1}));
%! end, end, end

%!test
%! for pair = {{[1 NaN], [1 0 1]}, {[1 Inf], [1 0 1 0 0 2]'}, {[1 0], [NaN 1 2 3 4]}, {[NaN 1 2], [0 1 0]}}
%!   for device = {1, 2}, same_as_host(@(a, b) conv(a, b), pair{1}, 'device', device{1}); end
%! end

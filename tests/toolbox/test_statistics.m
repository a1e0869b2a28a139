% Order statistics, moments, running extremes and differences.

%!shared every, reals, tame, near
%! rand('state', 3);
%! every = awkward_inputs('all');
%! reals = awkward_inputs('real');
%! tame = every(cellfun(@(x) all(abs(x(:)) < 200), every));
%! near = {'ulps', 16, 'scale', 'max', 'fallback', @(x, varargin) isempty(x)};

%!test sweep({@median, @(x) median(x, 2), @(x) median(x, 4)}, every, 'zero_signs', false);
%!test sweep({@mode, @(x) mode(x, 2), @(x) mode(x, 4)}, every, 'zero_signs', false, 'results', 2, 'fallback', @isempty);
%!test sweep({@cummax, @cummin, @(x) cummax(x, 2), @(x) cummin(x, 3)}, every, 'results', 2, 'fallback', @iscomplex);
%!test sweep({@cummax, @(x) cummin(x, 2)}, reals);

%!test
%! methods = arrayfun(@(m) @(x) quantile(x, [0.1 0.5 0.77], 1, m), [1 2 4 6:9], 'UniformOutput', false);
%! sweep([{@quantile, @prctile, @(x) quantile(x, [-1; 0.3; 2]), @(x) prctile(x, 40, 2)}, methods], reals, near{:});

%!test
%! sweep({@zscore, @(x) zscore(x, 1, 2)}, tame, near{:}, 'results', 3);
%! sweep({@cov, @(x) cov(x, 1), @(x) cov(x, x .* x), @corr, @(x) corr(x, flipud(x))}, tame, near{:});

%!test
%! sweep({@diff, @(x) diff(x, 1, 2), @(x) diff(x, 2, 1), @(x) diff(x, 0), @(x) diff(x, 1, 3)}, every, 'fallback', @isempty);
%! sweep({@trapz, @cumtrapz, @(x) trapz(x, 2), @(x) trapz(0.5, x, 1), @(x) cumtrapz((1:columns(x)) .^ 2, x, 2), ...
%!        @(x) trapz(x, x), @(x) unwrap(3 * x), @(x) unwrap(x, 1, 2)}, tame, near{:});
%! sweep({@gradient, @(x) gradient(double(x), 0.5)}, tame(cellfun(@(x) rows(x) > 1 || ismatrix(x), tame)), near{:});
%! sweep({@gradient, @(x) gradient(x, 2, [1 2 4 8])}, {sample('single', [4 3])}, near{:}, 'results', 2);
%! sweep({@gradient, @(x) gradient(x, 1, 2, 3)}, {sample('double', [4 3 5])}, near{:}, 'results', 3);
%! for type = {'double', 'single', 'complex double', 'int8', 'uint16'}
%!   sweep({@(x) gradient(x, [3 1 2 2]), @(x) gradient(x, [1 1 2 1]), @(x) gradient(x, 2), @(x) gradient(x, 0)}, ...
%!         {sample(type{1}, [1 4]), sample(type{1}, [3 4])}, near{:});
%! end
%! sweep({@gradient}, {{[1 2 4 5], uint8([3 1 2 2])}, {[1 2 4 5], int8(2)}}, 'fallback', true);

%!test
%! x = [3 NaN 1 NaN; 5 2 4 NaN; 1 8 NaN NaN];
%! g = gpuArray(x);
%! assert(gather(median(g, 'omitnan')), [3 5 2.5 NaN]);
%! assert(gather(median(g, 'all', 'omitnan')), 3);
%! assert(gather(min(g, [], 'omitnan')), [1 2 1 NaN]);
%! assert(gather(mode(g, 'all')), 1);
%! assert(gather(prctile(g, 50, 'all')), 3);
%! assert(gather(max(g, 2, 'includenan')), x + (x < 2));
%! [value, at] = max(g, [], 'includenan');
%! assert(gather([value; at]), [5 NaN NaN NaN; 2 1 3 1]);
%! [value, at] = min(g, [], 2, 'linear');
%! assert(gather([value, at]), [1 7; 2 5; 1 3]);
%! [value, at] = cummax(gpuArray([1 5 2 3]), 'reverse');
%! assert(gather([value; at]), [5 5 3 3; 2 2 4 4]);

%!test
%! x = sample('double', [2 3 4]);
%! assert(gather(sum(gpuArray(x), [1 2])), sum(sum(x, 1), 2));
%! assert(gather(max(gpuArray(x), [], [3 1])), max(max(x, [], 1), [], 3));
%! assert(gather(mean(gpuArray(x), [2 3 5])), mean(x(:, :), 2), 1e-15);

%!test
%! x = [3 NaN 7 1 7];
%! on_both(@maxk, {x, 3}, {[7 7 3], [3 5 1]});
%! on_both(@maxk, {x', 9}, {[7 7 3 1 NaN]', [3 5 1 4 2]'});
%! on_both(@mink, {x, 2}, {[1 3], [4 1]});
%! on_both(@mink, {int8([4 2 9; 1 8 3]), 2, 2}, {int8([2 4; 1 3]), [2 1; 1 3]});
%! on_both(@rms, {[3 4i; 4 3]}, {sqrt([12.5 12.5])});
%! on_both(@rms, {single([1 NaN; 7 NaN]), 'all', 'omitnan'}, {single(5)});
%! on_both(@rms, {[1 7; 2 2], 2}, {[5; 2]});

%!test
%! rand('state', 13);
%! given = cellfun(@sample, {'double', 'single', 'complex double', 'double', 'double'}, {[6 7], [3 4], [5 2 4], [1 9], [2 2]}, 'UniformOutput', false);
%! sweep({@del2, @(x) del2(x, 0.3), @(x) del2(x, 2, 0.5)}, given, 'ulps', 4, 'scale', 'max');

%!test
%! ## The median of a long vector is found from a sample, which the last of these misleads.
%! rand('state', 9);
%! n = 2^22 + 2;
%! x = rand(n, 1, 'single');
%! misleading = x;
%! misleading(1 + floor(mod((0:4095) * (1 + sqrt(5)) / 2, 1) * (n - 1))) = -1;
%! for y = {x, x(2:end)', [x; NaN], int16(3 * x), 1:n, x .* (0 ./ (x > 0.7) + 1), misleading, -misleading}
%!   same_as_host(@median, y);
%! end

%!test
%! ## The variance of a large array takes one pass, also where its start is unlike the rest.
%! rand('state', 10);
%! n = 2^23;
%! x = rand(n, 1);
%! exact = @(x) sum(abs(x - sum(x, 'extra') / rows(x)) .^ 2, 'extra') / (rows(x) - 1);
%! for y = {x + 1e6, x + 1e4 * ((1:n)' <= n / 16), reshape(complex(x, flipud(x)), [], 4)}
%!   assert(gather(var(gpuArray(y{1}))), exact(y{1}), -1e-12);
%! end
%! odd = reshape(x, [], 4) .* [0 1 1 1e200] + 3;
%! odd(end, 2:3) = [Inf NaN];
%! assert(gather(var(gpuArray(odd))), [0 NaN NaN Inf]);

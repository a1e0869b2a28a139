% Finding, sets and counting.

%!shared every, reals, pairs
%! rand('state', 4);
%! warning('off', 'all');
%! every = awkward_inputs('all');
%! reals = awkward_inputs('real');
%! pairs = cellfun(@(x) {x, x(1:2:end)}, reals(~cellfun(@(x) islogical(x) && isempty(x), reals)), 'UniformOutput', false);
%! pairs = [pairs, {{1, 2}, {[], 1:2}, {1:2, []}, {[3 1 2 1], single([2 5 2])}, {int8([1 2 3]), [2 7]}, {[5 6], [7 8]}}];

%!test
%! calls = {@find, @(x) find(x > 1), @(x) find(x, 1), @(x) find(x > 2, 1, 'last'), @(x) find(x, 3), @(x) find(x, 2, 'last')};
%! sweep([calls, {@nonzeros}], every);
%! sweep(calls, every, 'results', 3);

%!test
%! filled = every(~cellfun('isempty', every));
%! sweep({@sortrows, @(x) sortrows(x, -1), @(x) sortrows(x, [2 -1])}, filled, 'results', 2, 'fallback', @(x) ~ismatrix(x));
%! sweep({@unique, @(x) unique(x, 'stable')}, every, 'zero_signs', false);
%! sweep({@unique, @(x) unique(x, 'last')}, every, 'results', 3, 'zero_signs', false);
%! sweep({@(x) unique(x, 'stable')}, every, 'results', 2);
%! sweep({@(x) unique([x; x(1, :)], 'rows')}, filled, 'results', 3);

%!test
%! sweep({@ismember, @setdiff, @(a, b) setdiff(a, b, 'stable')}, pairs, 'results', 2);
%! sweep({@union, @intersect}, pairs, 'results', 3, 'zero_signs', false);
%! sweep({@(a, b) union(a, b, 'stable'), @(a, b) intersect(a, b, 'stable')}, pairs);
%! matrices = {{randi(3, 12, 2), randi(3, 5, 2)}, {randi(2, 9, 3), single(randi(2, 4, 3))}, {ones(2), ones(3)}};
%! sweep({@(a, b) ismember(a, b, 'rows'), @(a, b) setdiff(a, b, 'rows')}, matrices, 'results', 2);
%! sweep({@(a, b) union(a, b, 'rows'), @(a, b) intersect(a, b, 'rows')}, matrices, 'results', 3);

%!test
%! [y, i, j] = unique(gpuArray([7 3 7 1 3]), 'stable');
%! assert({gather(y), gather(i), gather(j)}, {[7 3 1], [1; 2; 4], [1; 2; 1; 3; 2]});
%! [y, i, j] = intersect(gpuArray([1 2 3]), [3 2 1], 'stable');
%! assert(gather([y', i, j]), [1 1 3; 2 2 2; 3 3 1]);
%! assert(gather(ismember(gpuArray([1 + 2i, 1 + 4i]), [1 + 2i, 3 + 4i])), [true false]);

%!test
%! numbers = reals(cellfun(@(x) isnumeric(x) && (ismatrix(x) || ~isempty(x)), reals));
%! for table = {-2:3, -2:0.5:2, [-1.1 0 1 2.1], [-100 -1 0 0 0.1 7], 2}
%!   for moved = {1, 1:2}
%!     given = cellfun(@(x) {x, table{1}}, numbers(1:scaled(4, 40):end), 'UniformOutput', false);
%!     sweep({@(x, t) lookup(t, x), @(x, t) lookup(t, x, 'lr'), @(x, t) lookup(t, x, 'm')}, given, 'device', moved{1});
%!     sweep({@histc, @(x, t) histc([x, x], t, 2)}, given, 'results', 2, 'device', moved{1});
%!   end
%! end
%! sweep({@(x) histc(x, 0:0.1:1)}, {rand(1e5, 1), rand(3e3, 3, 'single')});

%!test
%! at = randi(6, 40, 2);
%! given = cellfun(@(type) {at, sample(type, [40 1])}, element_types('few'), 'UniformOutput', false);
%! given = [given, {{at, 1}, {at(:, 1), single(2)}, {[1; 3; 3], [NaN; 2; 1]}, {[1; 0], 1}, {[1.5; 2], 1}, {zeros(0, 1), 1}}];
%! sweep({@accumarray, @(s, v) accumarray(s(:, 1), v, [1 8], [], -1), @(s, v) accumarray(s, v, [5 5]), ...
%!        @(s, v) accumarray(s, real(v), [], @max), @(s, v) accumarray(s, abs(v), [], @max), @(s, v) accumarray(s, real(v), [], @min, 3)}, given);
%! sweep({@(s, v) accumarray(s, v, [], @mean), @(s, v) accumarray(s, v, [], @numel)}, given(1), 'ulps', 2);
%! sweep({@accumarray}, {{[1 1 2 2 3 3 4 5 5 6 6]', [Inf 1 Inf -Inf -Inf 2 NaN 1e-320 1e-321 1e300 1e299]'}}, 'ulps', 1);

%!test
%! ## The CPU sums a long list in another way than a short one.
%! randn('state', 1);
%! for n = [2e5 2e4]
%!   at = randi(50, n, 1);
%!   values = randn(n, 1) .* 10 .^ (10 * at - 250);
%!   total = gather(accumarray(gpuArray(at), values));
%!   assert(total, accumarray(at, values, [], @(x) sum(x, 'extra')), -4 * eps);
%! end
%! assert(gather(accumarray(gpuArray(flipud(at)), flipud(values))), total);
%! same_as_host(@accumarray, {[1; 2; 2; 3; randi([3 9], 4e4, 1)], single([NaN; Inf; -Inf; Inf; randi(9, 4e4, 1)])});

%!test
%! x = [0 1 1.5 2 4 5 NaN -1];
%! on_both(@histcounts, {x, [0 1 2 4]}, {[1 2 2], [0 1 2 4], [1 2 2 3 3 0 0 0]});
%! on_both(@histcounts, {x, [0 2 6], 'Normalization', 'pdf'}, {[3 / 16, 3 / 32]});
%! on_both(@histcounts, {x, 'BinWidth', 2}, {[1 3 1 2], -2:2:6});
%! on_both(@histcounts, {x, 2, 'BinLimits', [0 4], 'Normalization', 'cumcount'}, {[3 5], [0 2 4]});
%! on_both(@histcounts, {[2 3 3 5]}, {[1 2 0 1], 1.5:5.5});
%! on_both(@histcounts, {primes(30), 6}, {[2 2 2 2 1 1], 0:4.9:29.4}, 1e-14);
%! on_both(@histcounts, {[]}, {0, [0 1]});
%!error <ascending> histcounts(1, [2 1])

%!test
%! ## Each rule's width, by the formula in MATLAB's manual, goes to the nearest round number.
%! randn('state', 2);
%! for x = {primes(100)', 40 * randn(500, 1), exp(randn(3000, 1)) / 7, 1e6 + rand(37, 1)}
%!   [x, n] = deal(x{1}, numel(x{1}));
%!   scott = 3.5 * std(x) / cbrt(n);
%!   fd = 2 * max(diff(quantile(x, [0.25 0.75])), range(x) / 10) / cbrt(n);
%!   for rule = {'auto', 'scott', 'fd', 'sturges', 'sqrt'; scott, scott, fd, range(x) / ceil(1 + log2(n)), range(x) / ceil(sqrt(n))}
%!     round_widths = [1 2 3 5 10] * 10 ^ floor(log10(rule{2}));
%!     [~, nearest] = min(abs(round_widths - rule{2}));
%!     width = round_widths(nearest);
%!     [counts, edges] = histcounts([x; NaN; Inf], 'BinMethod', rule{1});
%!     assert(edges, width * (floor(min(x) / width):ceil(max(x) / width)), -1e-12);
%!     assert(sum(counts), n);
%!   end
%! end
%! on_both(@histcounts, {[0 50]}, {[1, zeros(1, 49), 1], -0.5:50.5});
%! on_both(@histcounts, {[-2 3e5], 'BinMethod', 'integers'}, {[1, zeros(1, 29999), 1], -5:10:300005});
%! on_both(@histcounts, {[], 'BinMethod', 'fd'}, {0, [0 1]});

%!test
%! ## Many subscripts are still checked against each size that they are used with.
%! [at, values] = deal(randi(9, 4e4, 1), randi(9, 4e4, 1));
%! k = gpuArray(at);
%! assert(gather(accumarray(k, complex(values, 1), [9 1])), accumarray(at, complex(values, 1)));
%! fail('gather(accumarray(k, values, [8 1]))', 'within the size');
%! fail('gather(accumarray(k + 0.5, values, [10 1]))', 'within the size');
%! same_as_host(@accumarray, {int8([at, flipud(at)]), values});

% Indexing, assignment, deletion and rearrangement.

%!function a = assigned(a, value, varargin)
%!  a(varargin{:}) = value;
%!endfunction

%!function a = erased(a, varargin)
%!  a(varargin{:}) = [];
%!endfunction

%!function s = random_subscript(n)
%!  choices = {':', randi(n + 1), 1:n, 2:n, n:-1:1, 1:2:n, [], zeros(1, 0), randi(n + 1, 1, 3), randi(max(n, 1), 4, 1), ...
%!             randi(max(n, 1), 2, 2), rand(1, n) > 0.5, rand(n, 1) > 0.5, rand() > 0.5, int32(randperm(n)), n + (1:2)};
%!  s = choices{randi(numel(choices))};
%!endfunction

%!function [x, subscripts, device] = random_case()
%!  shapes = awkward_shapes();
%!  x = sample('double', shapes{randi(numel(shapes))});
%!  extents = cell(1, randi(3));
%!  [extents{:}] = size(x);
%!  if isscalar(extents), extents = {numel(x)}; end
%!  subscripts = cellfun(@random_subscript, extents, 'UniformOutput', false);
%!  device = find(~cellfun('ischar', subscripts) & rand(size(subscripts)) < 0.3);
%!endfunction

%!test
%! rand('state', 1);
%! for trial = 1:600
%!   [x, subscripts, device] = random_case();
%!   same_as_host(@(a, varargin) a(varargin{:}), [{x}, subscripts], 'device', [1, 1 + device]);
%! end

%!test
%! rand('state', 2);
%! for trial = 1:900
%!   [x, subscripts, device] = random_case();
%!   try, dims = size(x(subscripts{:})); catch, dims = randi(3, 1, 2); end
%!   ## With three subscripts Octave's check of an empty target is erratic.
%!   if numel(subscripts) == 3 && prod(dims) ~= 1 && any(cellfun(@(s) ~any(s(:)), subscripts)), continue; end
%!   if rand() < 0.3, dims = [1 1]; end
%!   same_as_host(@assigned, [{x, 9 + sample('double', dims)}, subscripts], 'device', [1, 2 + device], 'fallback', any(dims == 0));
%! end

%!test
%! rand('state', 3);
%! for trial = 1:400
%!   [x, subscripts, device] = random_case();
%!   subscripts(rand(size(subscripts)) < 0.4) = {':'};
%!   same_as_host(@erased, [{x}, subscripts], 'fallback', nnz(~cellfun('ischar', subscripts)) > 1 || numel(subscripts) ~= ndims(x));
%! end

%!test
%! rand('state', 4);
%! for left = element_types('few'), for right = element_types('few')
%!   same_as_host(@assigned, {sample(left{1}, [3 4]), sample(right{1}, [1 4]), 2, ':'});
%! end, end

%!test
%! rand('state', 5);
%! for shape = awkward_shapes()
%!   x = sample('double', shape{1});
%!   for f = {@(a) a(a > 0), @(a) a(end), @(a) a(end, 1:end-1), @(a) assigned(a, 2 * a(a > 0) + 1, a > 0), @(a) sum(a(a > 1)), ...
%!            @(a) assigned(a, sqrt(a(a > 0)), a > 0), @(a) permute(a, [3 1 2]), @(a) ipermute(a, [2 3 1]), @squeeze, ...
%!            @(a) reshape(a, [], 2), @(a) repmat(a, 2, 3), @(a) repmat(a, [1 0 2]), @(a) circshift(a, 1), ...
%!            @(a) circshift(a, [-1 2]), @(a) circshift(a, 5, 2), @(a) a.'}
%!     same_as_host(f{1}, {x});
%!   end
%! end

%!test
%! same_as_host(@assigned, {zeros(1, 5), 1:50000, mod(0:49999, 5) + 1}, 'device', [1 2 3]);
%! n = 2^22;
%! same_as_host(@assigned, {zeros(1, n), 1:n, n:-1:1}, 'device', [1 2 3]);
%! same_as_host(@assigned, {zeros(1, n), 1:n, [n:-1:2, 7]}, 'device', [1 2 3]);
%! same_as_host(@(a, b) sub2ind([4 5], a, b), {[1 4 2], [5 1 3]});
%! same_as_host(@(a, b) sub2ind([4 5], a, b), {[1 5 2], [5 1 3]});
%! same_as_host(@meshgrid, {1:3, single([4 5]), [6 7]}, 'results', 3);
%! same_as_host(@ndgrid, {1:3}, 'results', 2);
%! same_as_host(@(n) 2:3:n, {12});
%! same_as_host(@(x) x + (0:0.1:0.3), {0});
%! same_as_host(@(x) ones(2, 3, 'like', x), {single(1)});

%!test
%! ## A mask selects, and rows are swapped, with no wait and no copy of the matrix.
%! a = gpuArray(magic(400));
%! gpuStats('reset');
%! a(a > 9) = -a(a > 9);
%! wait(gpuDevice());
%! for k = 1:300
%!   row = a(k, :);
%!   a(k, :) = a(k + 1, :);
%!   a(k + 1, :) = row;
%! end
%! wait(gpuDevice());
%! assert(gpuStats().bytesToHost, 0);
%! assert(gpuStats().peakBytes < 1.5 * 8 * numel(a));
%! expected = magic(400)([2:301, 1, 302:400], :);
%! assert(gather(a), expected .* (1 - 2 * (expected > 9)));

%!test
%! ## Transposes through tiles, through strips, and too short for either.
%! for dims = {[33 65 70], [3 700 70], [700 3 70], [17 5 2000]}
%!   x = sample('single', dims{1});
%!   for f = {@(a) permute(a, [2 1 3]) + 1, @(a) permute(a, [3 2 1]) + permute(2 * a, [3 2 1])(end:-1:1, :, :)}
%!     same_as_host(f{1}, {x});
%!     same_as_host(f{1}, {double(x)});
%!   end
%! end

%!error <a\(4,_\): out of bound 3> a = gpuArray(eye(3)); a(4, 1)
%!error <\(_,0\)> a = gpuArray(eye(3)); a(1, 0)
%!error <\(1.5\)> a = gpuArray(eye(3)); a(1.5)
%!error <=: nonconformant arguments \(op1 is 2x1, op2 is 1x3\)> a = gpuArray(eye(3)); a(1:2, 1) = 1:3

%!test
%! ## Ranges with one jump, as periodic and clamped neighbours are written, need no list on the device.
%! rand('state', 11);
%! x = randi(99, 12, 12, 3);
%! lists = {[12 1:11], [2:12 1], [1 1:11], [2:12 12], [1:4 9:12], [5:-1:1 12:-1:8], [1 2 1:2:11], [1:2:11 4 6], [3 4 1:8]', ':'};
%! for trial = 1:scaled(150, 6)
%!   [p, q, r] = lists{randi(numel(lists), 1, 3)};
%!   same_as_host(@(a) a(p, q, 2) + 1, {x});
%!   same_as_host(@(a) sum(diff(fliplr(a(p, q, :))), 2), {x});
%!   same_as_host(@(a) circshift(a(:, :, 1), [3 -2])(p, q)'(r), {x});
%!   same_as_host(@(a) a(p, [3 1 2], [2 1 3]), {x});
%!   same_as_host(@(a) subsasgn(a, substruct('()', {p, q, 1}), flipud(a(p, q, 2))), {x});
%!   same_as_host(@(a) subsasgn(a, substruct('()', {':', q, ':'}), []), {x});
%! end
%! for bad = {[0 1:11], [1:11 0], [1.5 1:11], [1:11 1.5], [1:5 6.5:12], [NaN 1:11], [1:11 Inf], [13 1:11], [5:-1:-3], 1:0.5:9, [Inf Inf]}
%!   same_as_host(@(a) a([bad{1}(1), bad{1}(2:end)], 1), {x});
%! end
%! g = gpuArray(x);
%! gpuStats('reset');
%! gather(g([12 1:11], :, 1) + g(:, [2:12 1], 1));
%! assert([gpuStats().kernels, gpuStats().bytesToDevice], [1 0]);

%!test
%! ## Selection counts in runs of 512, and the CPU shares the runs among threads.
%! rand('state', 12);
%! for n = [511 512 513 1536 4097 300001], for share = [0 0.002 0.5 1]
%!   [x, mask] = deal(rand(n, 1), rand(n, 1) < share);
%!   same_as_host(@(a, m) {a(m), find(m), uint8(99 * a)(m), complex(flipud(a), 1)(m)}{1 + mod(n + ceil(4 * share), 4)}, ...
%!                {x, mask}, 'device', [1 2]);
%! end, end

%!test
%! ## A few indices into a large array, with repeats, take no memory that grows with the array.
%! x = zeros(2^23, 1, 'uint8', 'gpuArray');
%! [at, values] = deal([7 2^23 1 7 99 2^23 7], uint8(1:7));
%! wait(gpuDevice());
%! gpuStats('reset');
%! before = gpuStats().peakBytes;
%! x(gpuArray(at)) = gpuArray(values);
%! assert(gather(x([1 7 99 end]))', uint8([3 7 5 6]));
%! assert(gather(nnz(x)), 4);
%! assert(gpuStats().peakBytes - before <= 2 * numel(x));

%!test
%! ## Indices known not to repeat take a shorter way, and lose that knowledge where they might.
%! rand('state', 13);
%! x = rand(40, 1);
%! [~, order] = sort(gpuArray(x));
%! [~, by_column] = sort(gpuArray(reshape(x, 8, 5)));
%! for k = {order, order(end:-2:1), order([1 1 2]), order(gpuArray([3 3])), by_column, find(order > 9), [order; order], ...
%!          repmat(order, 2, 1), ceil(order / 2), order(:, [1 1]), order([1 1:9]), uint8(order(1:2) + 300) - 250}
%!   [host, device] = deal(x, gpuArray(x));
%!   host(gather(k{1})) = 1:numel(k{1});
%!   device(k{1}) = 1:numel(k{1});
%!   assert(gather(device), host);
%! end

%!test
%! ## wait runs a selection that is held, and leaves a spoiled one to its reader.
%! x = gpuArray(rand(2000, 1) - 0.5);
%! [kept, spoiled] = deal(x(x > 0), x(sqrt(x) > 0.5));
%! wait(gpuDevice());
%! gpuStats('reset');
%! assert(gather(kept), gather(x)(gather(x) > 0));
%! assert(gpuStats().kernels, 0);
%! fail('gather(spoiled)', 'sqrt');

%!test
%! ## Indices from several lines repeat, even when they are as many as one line is long.
%! rand('state', 14);
%! n = 2^20;
%! for f = {@maxk, @mink}
%!   [~, k] = f{1}(gpuArray(rand(n, 2, 'single')), n / 2);
%!   [host, device] = deal(zeros(n, 1), zeros(n, 1, 'gpuArray'));
%!   host(gather(k)) = 1:n;
%!   device(k) = 1:n;
%!   assert(isequal(gather(device), host));
%! end

%!test
%! ## Only the first assignment through an index array waits to learn whether the array grows.
%! k = gpuArray([7 2 7 9]);
%! [long, short] = deal(zeros(1, 12, 'gpuArray'), zeros(1, 8, 'gpuArray'));
%! long(k) = 1:4;
%! gpuStats('reset');
%! long(k) = long(k) + (1:4);
%! short(k) = 5;
%! assert(gpuStats().bytesToHost, 0);
%! assert(gather(long), [0 4 0 0 0 0 6 0 8 0 0 0]);
%! assert(gather(short), [0 5 0 0 0 0 5 0 5]);
%! fail('gather(gpuArray(1:8)(k))', 'out of bound');
%! k(4) = 13;
%! long(k) = 1;
%! assert(gather(long), [0 1 0 0 0 0 1 0 8 0 0 0 1]);

% Sparse matrices on the device.

%!function same(f, varargin)
%!  same_as_host(f, varargin);
%!  moved = gpuArray(varargin{1});
%!  result = f(moved, varargin{2:end});
%!  assert([isgpuarray(result), issparse(result)], [true, issparse(f(varargin{:}))]);
%!endfunction

%!shared plain, arrow, laplacian
%! rand('state', 1);
%! plain = round(9 * sprand(13, 9, 0.3));
%! arrow = speye(40);
%! arrow(1, :) = 1:40;
%! arrow(7, 1:9) = 2i;
%! arrow(9, :) = 0;
%! laplacian = gallery('poisson', 20);

%!test
%! for S = {plain, arrow, plain > 3, sparse(4, 3)}
%!   [m, n] = size(S{1});
%!   for f = {@(a) a, @full, @nnz, @(a) a', @(a) a.', @(a) -a, @(a) 2 * a, @(a) a * 0, @(a) a / 4, @sum, ...
%!            @(a) sum(a, 2), @(a) a + 2 * a, @(a) a - a, @(a) a + S{1}, @(a) a + 1, @(a) ones(m, n) - a, ...
%!            @(a) a * (1:n)', @(a) a * reshape(1:3 * n, n, 3), @(a) a' * (1i * (1:m)'), ...
%!            @(a) reshape(1:2 * m, 2, m) * a, @(a) sparse(full(a))}
%!     same(f{1}, S{1});
%!   end
%! end

%!test
%! same(@(x) plain * x, [Inf; (2:9)']);
%! same(@(a) a * zeros(9, 0), plain);
%! same(@sparse, [0 NaN; 3 0]);
%! same(@(v) sparse([1 3 1 2 2], [2 2 2 1 1], v), [1 2 3 4 -4]);
%! same(@(i) sparse(i, 2, 1.5, 5, 4), [1 3 1]);
%! same(@(i) sparse(i, i, true), [1 3 1]);
%! for shape = {[5 5], [7 5], [5 7]}
%!   same(@(b) spdiags(b, [-2 0 1], shape{1}(1), shape{1}(2)), reshape(0:14, 5, 3));
%! end
%! assert(gather(gpuArray.speye(3, 4)), speye(3, 4));
%! assert({class(speye(3, 'gpuArray')), underlyingType(gpuArray(plain > 0))}, {'gpuArray', 'logical'});

%!test
%! same_as_host(@(a) a * ones(3, 1), {plain});
%! same_as_host(@(a) a * single(ones(9, 1)), {plain}, 'fallback', true);
%! same_as_host(@(i) sparse(i, 1, 1, 2, 2), {[1 3]});
%! same_as_host(@(i) sparse(i, 1, 1), {[1.5 3]});
%! same_as_host(@sparse, {int8([1 0])}, 'fallback', true);

%!test
%! % The rest runs on the host, and says so.
%! for f = {@(a) a(2, :), @(a) a * a', @(a) a .* a, @(a) a > 2, @(a) [a; a], @max, @cos, @(a) a(:), @find, ...
%!          @(a) subsasgn(a, substruct('()', {2, 3}), 7), @(a) norm(a, 1), @cumsum, @triu, @double, ...
%!          @(a) subsasgn(zeros(13, 9), substruct('()', {':'}), a), ...
%!          @(a) reshape(a, 9, 13), @(a) arrayfun(@(v) v + 1, a), @(a) gather(gpuArray(1:9) .* a(1, :))}
%!   gpuStats('reset');
%!   same_as_host(f{1}, {plain}, 'fallback', true);
%!   assert(gpuStats().hostFallbacks > 0, func2str(f{1}));
%! end

%!test
%! b = cos(1:400)';
%! skewed = laplacian + spdiags(ones(400, 1) / 3, 1, 400, 400);
%! for problem = {{@pcg, laplacian, 1e-9, 200}, {@gmres, skewed, 8, 1e-9, 50}, {@bicgstab, skewed, 1e-9, 200}, ...
%!                {@cgs, skewed, 1e-9, 200}}
%!   [solver, A] = problem{1}{1:2};
%!   on_device = {gpuArray(A), gpuArray(b), problem{1}{3:end}};
%!   gpuStats('reset');
%!   [x, flag, ~, ~, history] = solver(on_device{:});
%!   counts = gpuStats();
%!   assert([flag, counts.hostFallbacks, isgpuarray(x)], [0 0 1]);
%!   assert(counts.bytesToHost < 200 * numel(history), func2str(solver));
%!   assert(gather(x), A \ b, 1e-7);
%!   [again, ~] = solver(on_device{:});
%!   assert(gather(again), gather(x));
%! end

%!test
%! same_as_host(@mgorth, {[1; 2i; 3], [1 0; 0 0.6; 0 0.8]}, 'results', 2, 'ulps', 8, 'scale', 'max');
%! same_as_host(@mgorth, {[2; 0], [1; 0]}, 'results', 2);

%!test
%! sweep({@pcg, @gmres, @bicgstab, @cgs}, {{[2 1; 1 3], single([3; 1])}, {single([2 1; 1 3]), [3; 1]}}, ...
%!       'device', 1:2, 'results', 2, 'ulps', 64, 'scale', 'max');

%!test
%! ## A loop of subscripts downloads the matrix once.
%! warning('off', 'gpulab:hostFallback', 'local');
%! sparse_matrix = gpuArray(speye(1000));
%! assert(full(gather(sparse_matrix(1, 1))), 1);
%! gpuStats('reset');
%! for k = 1:20, assert(full(gather(sparse_matrix(k, 2))), double(k == 2)); end
%! assert(gpuStats().bytesToHost < 1000);
%! sparse_matrix(1, 1) = 5;
%! assert(full(gather(sparse_matrix(1, 1))), 5);

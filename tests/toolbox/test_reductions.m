% Reductions, scans and sorting along every dimension.

%!function each_dimension(f, x, varargin)
%!  same_as_host(@(a) f(a, {}), {x}, varargin{:});
%!  for dim = 1:3, same_as_host(@(a) f(a, {dim}), {x}, varargin{:}); end
%!endfunction

%!function varargout = extreme(f, a, dim)
%!  if ~isempty(dim), dim = [{[]}, dim]; end
%!  [varargout{1:nargout}] = f(a, dim{:});
%!endfunction

%!test
%! rand('state', 1);
%! for shape = awkward_shapes()
%!   x = sample('double', shape{1});
%!   for f = {@sum, @prod, @sumsq, @any, @all, @mean, @cumsum, @cumprod}
%!     each_dimension(@(a, dim) f{1}(a, dim{:}), x);
%!   end
%!   each_dimension(@(a, dim) extreme(@max, a, dim), x, 'results', 2);
%!   each_dimension(@(a, dim) sort(a, dim{:}), x, 'results', 2);
%!   each_dimension(@(a, dim) std(a, 0, dim{:}), x, 'ulps', 8);
%!   each_dimension(@(a, dim) dot(a, a + 1, dim{:}), x);
%! end

%!test
%! rand('state', 2);
%! for type = element_types('all')
%!   x = sample(type{1}, [5 6]);
%!   for f = {@sum, @(a) prod(a, 2), @sumsq, @any, @all, @mean, @(a) cumsum(a, 2), @nnz, @(a) var(a, 1, 2), @(a) dot(a, a)}
%!     same_as_host(f{1}, {x}, 'ulps', 8);
%!   end
%!   x = repmat(awkward(type{1}), 2, 2);
%!   for f = {@max, @(a) min(a.', [], 2), @sort, @(a) sort(a.', 2, 'descend')}
%!     same_as_host(f{1}, {x}, 'results', 2);
%!   end
%!   for f = {@max, @min, @any, @all}, same_as_host(f{1}, {x}); end
%! end

%!test
%! x = int8(repmat([127; 100; -100; -128; -5; 90], 50, 3));
%! for f = {@(a) sum(a, 'native'), @(a) cumsum(a, 'native'), @(a) prod(a, 'native'), @(a) sum(a > 0, 'native')}
%!   same_as_host(f{1}, {x});
%! end
%! same_as_host(@max, {[NaN NaN; NaN 1]}, 'results', 2);

%!test
%! ## Of complex values of one magnitude, the angle decides.
%! rand('state', 6);
%! ring = [3 + 4i, 4 + 3i, 5i, -5, complex(-5, -0), 5, -3 - 4i, 4 - 3i, 1, NaN];
%! x = ring(randi(numel(ring), 4, 40));
%! inputs = {x, single(x.'), [NaN, complex(NaN, 1)]};
%! sweep({@max, @min, @(a) max(a, [], 2), @(a) min(a, [], 2)}, inputs, 'results', 2);
%! sweep({@range, @(a) max(a, flipud(a)), @(a) min(a, 5i)}, inputs);

%!test
%! ## Where MATLAB would refuse a list of dimensions, Octave decides.
%! sweep({@sum, @prod, @any, @mean, @(x, dims) max(x, [], dims)}, {{[1 2 4 5], [3 1 2 2]}, {magic(3), [2 1; 3 4]}, {1:3, [2 0]}}, 'fallback', true);

%!test
%! ## Shapes that take each of the schedules, on both back ends.
%! rand('state', 3);
%! for shape = {[300001 1], [3 70001], [70001 3], [1031 517], [33 2 4099], [7 9001 5], [252 1200], [5 3 20000]}
%!   x = sample('double', shape{1});
%!   for dim = 1:numel(shape{1})
%!     same_as_host(@(a) sum(2 * a, dim), {x});
%!     same_as_host(@(a) cumsum(a + 1, dim), {x});
%!     same_as_host(@(a) min(a, [], dim), {x}, 'results', 2);
%!   end
%! end

%!test
%! ## Scans whose blocks pass totals along, in one run and in several, for each size of value.
%! rand('state', 5);
%! for shape = {[1 1500 1], [1 1200001 1], [3 130001 1], [40 9001 1], [600 1100 1], [5 3001 7]}
%!   x = randi(9, shape{1}) - 5;
%!   same_as_host(@(a) cumsum(a, 2), {x});
%!   same_as_host(@(a) cumsum(single(a), 2), {x});
%!   same_as_host(@(a) cumsum(complex(a, 1), 2), {x});
%!   same_as_host(@(a) cummax(a, 2), {int8(cumsum(x, 2))});
%! end

%!test
%! assert(gather(sum(ones(2^25, 1, 'single', 'gpuArray'))), single(2^25));

%!test
%! rand('state', 4);
%! for type = element_types('float')
%!   x = sample(type{1}, [6 5]);
%!   for p = {1, 2, 3, Inf, -Inf, 0, 'fro'}, same_as_host(@norm, {x(:), p{1}}, 'ulps', 8); end
%!   for p = {1, Inf, 'fro', 'rows', 'columns'}, same_as_host(@norm, {x, p{1}}, 'ulps', 8); end
%!   same_as_host(@(a) vecnorm(a, 2, 2), {x}, 'ulps', 8);
%!   for p = {single(2), single(3), single(Inf), int8(1), true}, same_as_host(@vecnorm, {x, p{1}}, 'ulps', 8); end
%! end
%! same_as_host(@vecnorm, {[1 NaN; 2 3], Inf});
%! same_as_host(@vecnorm, {2, int8(3)}, 'fallback', true);
%! for x = {[3e200 4e200], [3e-200 4e-200], single([3e30 4e30]), [1 Inf], [1 NaN], []}
%!   same_as_host(@norm, x, 'ulps', 4);
%! end

%!test
%! g = gpuArray([1 NaN 3; 4 5 NaN]);
%! assert(gather([sum(g, 'all', 'omitnan'), mean(g, 'omitnan'), max(g, [], 'all'), any(g > 4, 'all')]), [13, 2.5 5 3, 5, 1]);

%!test
%! ## Complex extremes, where the squares of the magnitudes tie, overflow or underflow.
%! rand('state', 9);
%! for type = {'double', 'single'}, for scale = [1, realmax(type{1}) / 16, realmin(type{1}) * 2]
%!   z = cast(complex(randi([-4 4], 700, 5), randi([-4 4], 700, 5)), type{1}) * 2 ^ floor(log2(scale));
%!   z([1 9 701]) = [NaN, complex(1, NaN), NaN];
%!   for f = {@max, @min}, for dim = 1:2
%!     same_as_host(@(a) f{1}(a, [], dim), {z}, 'results', 2);
%!   end, end
%! end, end

%!test
%! ## A sum of negative zeros is positive.
%! for shape = {[3 5], [20 5], [3000 2], [40 7]}
%!   for dim = 1:2, same_as_host(@(a) 1 ./ sum(-a, dim), {zeros(shape{1})}); end
%! end

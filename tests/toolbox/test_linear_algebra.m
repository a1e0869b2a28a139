% Linear systems, factorisations and functions of matrices.

%!function x = random_matrix(type, dims)
%!  x = rand(dims) - 0.5;
%!  if strncmp(type, 'complex ', 8), x = complex(x, rand(dims) - 0.5); type = type(9:end); end
%!  x = cast(x, type);
%!endfunction

%!function near(f, inputs, varargin)
%!  same_as_host(f, inputs, 'ulps', 4000, 'scale', 'max', varargin{:});
%!endfunction

%!function [id, text] = warning_of(f, a)
%!  lastwarn('', '');
%!  evalc('x = f(a * 1);');  % Octave remembers that a variable was singular, and warns only once
%!  [text, id] = lastwarn();
%!endfunction

%!function [product, gram, shape] = recombined(f, count, varargin)
%!  % Vectors are unique only up to sign, so compare what they multiply to.
%!  parts = cell(1, count);
%!  [parts{:}] = f(varargin{:});
%!  [parts{:}] = gather(parts{:});
%!  product = parts{1} * parts{2};
%!  if ~isequal(f, @qr), product = product * parts{3}'; end
%!  gram = parts{1}' * parts{1};
%!  shape = cell2mat(cellfun(@size, parts, 'UniformOutput', false));
%!endfunction

%!test
%! rand('state', 1);
%! for type = element_types('float')
%!   for dims = {[9 9], [12 5], [5 12], [1 4], [4 1], [0 3], [3 0], [0 0]}
%!     a = random_matrix(type{1}, dims{1});
%!     near(@mldivide, {a, random_matrix(type{1}, [rows(a) 3])});
%!     near(@mrdivide, {random_matrix('double', [2 columns(a)]), a}, 'device', 2);
%!   end
%!   a = random_matrix(type{1}, [9 9]) + 2 * eye(9);
%!   for part = {a, triu(a), tril(a)}
%!     near(@mldivide, {part{1}, random_matrix('complex double', [9 1])});
%!     near(@inv, part);
%!     near(@rcond, part);
%!     near(@det, part);
%!   end
%!   near(@inv, {a}, 'results', 2);
%!   for p = [0 1 2 7 -1 -3], near(@mpower, {a, p}); end
%!   for scale = [0 0.01 6], near(@(x) expm(x), {scale * a}); end
%! end
%! near(@mldivide, {[true false; true true], [1; 2]});
%! near(@(x) expm(x), {full(diag([-1e12 1]))});
%! near(@mpower, {[2 1; 1 2], 0.5}, 'fallback', true);

%!test
%! for a = {[1 2; 2 4], [1 2; 0 0], zeros(2), [1 2; 0 1e-20], [1 0; 2 1e-20], [1 NaN; 2 4], [1 Inf; 2 4], ...
%!          single([1 2; 2 4]), [1 1; 1 1 + eps], [1 1; 1 1 + 64 * eps], [1 2; 2 4; 3 6], ...
%!          [1 NaN; 2 4; 1 1], [1 Inf; 2 4; 1 1]}
%!   for f = {@(x) x \ (1:rows(x))', @inv}(1:1 + issquare(a{1}))
%!     is_finite = all(isfinite(a{1}(:)));
%!     near(f{1}, a, 'fallback', ~is_finite);
%!     if ~is_finite, continue; end
%!     [id, text] = warning_of(f{1}, gpuArray(a{1}));
%!     [host_id, host_text] = warning_of(f{1}, a{1});
%!     assert(isequal({id, text}, {host_id, host_text}), '%s of %s', func2str(f{1}), mat2str(a{1}));
%!   end
%! end
%! near(@mldivide, {[1 Inf; 0 4], [1; 2]}, 'fallback', true);
%! assert(warning_of(@inv, gpuArray(hilb(15))), 'Octave:nearly-singular-matrix');

%!test
%! for a = {[], 0, 3, [1 2; 2 4], [1 NaN; 1 1], [1 Inf; 2 4], [true false; true true]}
%!   near(@det, a, 'fallback', ~all(isfinite(a{1}(:))));
%!   near(@rcond, a);
%! end
%! near(@det, {full(diag([1e200 1e200 1e-300 1e-99]))});
%! same_as_host(@inv, {[]});

%!test
%! rand('state', 2);
%! for type = element_types('float'), for dims = {[8 8], [9 4], [4 9], [1 1], [5 1]}
%!   a = random_matrix(type{1}, dims{1});
%!   for count = 1:3, near(@lu, {a}, 'results', count); end
%!   near(@lu, {a, 'vector'}, 'results', 3);
%!   for f = {@svd, @pinv, @(x) rank(x), @norm, @(x) pinv(x, 0.3), @(x) rank(x, 0.3)}, near(f{1}, {a}); end
%!   for option = {{}, {0}}
%!     near(@(x) recombined(@qr, 2, x, option{1}{:}), {a}, 'results', 3);
%!     near(@(x) recombined(@svd, 3, x, option{1}{:}), {a}, 'results', 3);
%!   end
%!   near(@(x) recombined(@svd, 3, x, 'econ'), {a}, 'results', 3);
%!   near(@(x) abs(triu(gather(qr(x)))), {a});
%!   h = a * a';
%!   h = h + h' + eye(rows(a));
%!   near(@eig, {h});
%!   near(@(x) recombined(@eig, 3, x), {h}, 'results', 3);
%!   near(@chol, {h});
%!   near(@chol, {h, 'lower'}, 'results', 2);
%! end, end
%! same_as_host(@lu, {[1 2 3; -1 0 5; 1 1 1]}, 'results', 3);
%! near(@chol, {[4 2 1; 2 3 5; 1 5 1]}, 'results', 2);
%! near(@chol, {[-1 0; 0 1]}, 'results', 2);
%! for f = {@(x) rank(x), @pinv, @norm}, near(f{1}, {magic(6)}); near(f{1}, {zeros(3, 2)}); end
%! near(@norm, {1e200 * magic(3)});
%! near(@eig, {[1 2; 0 3]}, 'fallback', true);

%!error <operator \\: nonconformant arguments \(op1 is 2x2, op2 is 1x3\)> gpuArray(eye(2)) \ [1 2 3]
%!error <operator /: nonconformant arguments \(op1 is 2x2, op2 is 1x3\)> gpuArray(eye(2)) / [1 2 3]
%!error <must be a square matrix> inv(gpuArray([1 2 3]))
%!error <must be positive definite> chol(gpuArray([1 2; 2 1]))
%!error <Inf or NaN> svd(gpuArray([1 NaN]))
%!error <sqrt> evalc('gather(sqrt(gpuArray([1 -2; 3 4])) \ [1; 2])')

%!test
%! a = gpuArray(sin((1:300)' * (1:300)) + 20 * eye(300));
%! gpuStats('reset');
%! x = a \ a(:, 1:2);
%! assert(gpuStats().bytesToHost, 0);
%! assert(gather(x), eye(300, 2), 1e-13);

%!test
%! ## Thin products, which are fused kernels and not library calls.
%! rand('state', 12);
%! for type = {'double', 'complex single'}
%!   [tall, small] = deal(sample(type{1}, [33000 3]), sample('double', [3 4]));
%!   same_as_host(@mtimes, {tall, small}, 'ulps', 4, 'scale', 'max');
%!   same_as_host(@(a, b) b' * a', {tall, small}, 'ulps', 4, 'scale', 'max');
%!   same_as_host(@(a) a' * a(:, [3 1]), {tall}, 'ulps', 100, 'scale', 'max');
%! end

% Results that are exactly Hermitian on the host are so on the device.

%!function x = make_random(type, dims)
%!  x = randn(dims);
%!  if strncmp(type, 'complex ', 8), x = complex(x, randn(dims)); type = type(9:end); end
%!  x = cast(x, type);
%!endfunction

%!function assert_hermitian(f, x)
%!  same_as_host(f, {x}, 'ulps', 2000, 'scale', 'max');
%!  assert(ishermitian(gather(f(gpuArray(x)))), '%s of %s', func2str(f), mat2str(size(x)));
%!endfunction

%!function product = multiply_by_stored_transpose(x)
%!  transposed = x';
%!  gather(transposed);
%!  product = transposed * x;
%!endfunction

%!function values = compute_gram_eigenvalues(x)
%!  % In an anonymous function, Octave 7 does not recognise x' * x.
%!  values = eig(x' * x);
%!endfunction

%!test
%! randn('state', 1);
%! for type = element_types('float'), for dims = {[100 5], [5 37], [301 37], [2 3], [7 1], [1 7]}
%!   x = make_random(type{1}, dims{1});
%!   for f = {@(x) x' * x, @(x) x * x', @(x) x' * x / 7 + 0.1 * eye(columns(x)), @multiply_by_stored_transpose}
%!     assert_hermitian(f{1}, x);
%!   end
%!   same_as_host(@(x) x.' * x, {x}, 'ulps', 100, 'scale', 'max');
%!   g = gpuArray(x);
%!   assert(issymmetric(g.' * g) && issymmetric(g * g.'));
%!   g = g(1:2:end, :);
%!   assert(ishermitian(g' * g) && ishermitian(g * g'));
%! end, end

%!test
%! ## Products that are fused kernels, and one that is a rank-k update on a GPU too.
%! randn('state', 2);
%! assert_hermitian(@(x) x' * x, make_random('complex double', [33000 3]));
%! assert_hermitian(@(x) x * x', make_random('complex single', [200 3]));
%! assert_hermitian(@(x) x * x', make_random('single', [2048 5]));
%! assert_hermitian(@(x) x' * x, make_random('complex single', [5 2048]));

%!test
%! ## A reshaped transpose is no longer the transpose.
%! x = reshape(sin(1:24), 6, 4);
%! same_as_host(@(x) reshape(x', 6, 4) * reshape(x, 4, 6), {x}, 'ulps', 8, 'scale', 'max');

%!test
%! randn('state', 3);
%! for type = element_types('float')
%!   x = make_random(type{1}, [300 13]);
%!   for f = {@(x) cov(x), @(x) inv(x' * x), @(x) (x' * x) ^ -1}, assert_hermitian(f{1}, x); end
%!   if isreal(x), assert_hermitian(@(x) corr(x), x); end
%!   for f = {@compute_gram_eigenvalues, @(x) eig(cov(x)), @(x) (x' * x) \ x', @(x) rcond(x' * x), @(x) det(x' * x / 300)}
%!     same_as_host(f{1}, {x}, 'ulps', 200, 'scale', 'max');
%!   end
%! end

%!test
%! ## Hermitian with positive minors of order 2, but indefinite, so Cholesky fails and LU follows.
%! a = [1 -0.9 -0.9; -0.9 1 -0.9; -0.9 -0.9 1];
%! for f = {@inv, @det, @rcond, @(a) a \ [1; 2; 3]}, same_as_host(f{1}, {a}, 'ulps', 40, 'scale', 'max'); end

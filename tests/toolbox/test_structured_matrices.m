% Diagonal and permutation matrices keep their type, their structural zeros and their O(n) cost.

%!function assert_same_type(f, inputs, varargin)
%!  same_as_host(f, inputs, 'ulps', 4, varargin{:});
%!  moved = inputs;
%!  moved{1} = gpuArray(inputs{1});
%!  warning('off', 'all', 'local');
%!  actual = typeinfo(gather(f(moved{:})));
%!  assert(strcmp(actual, typeinfo(f(inputs{:}))), '%s gives a %s', func2str(f), actual);
%!endfunction

%!test
%! for d = {[1 4 9], single([1 4 9]), [1, 4 + 1i, 9]}
%!   two = cast(2, class(d{1}));
%!   for f = {@(D) D, @(D) D', @(D) D.', @(D) -D, @(D) two * D, @(D) D * two, @(D) D / two, @(D) two \ D, @(D) D + D, ...
%!            @(D) D - 2, @(D) D .* 2, @(D) D * D, @(D) D \ D, @(D) D / D, @(D) D ^ two, @inv, @pinv, @det, @sqrt, @abs, ...
%!            @real, @single, @double, @full, @diag, @(D) trace(D), @(D) expm(D), @(D) kron(D, D), @(D) D(1:2, 1:3), @(D) D(:, :), ...
%!            @(D) D(2, :), @(D) D([2 1 3], :), @(D) subsasgn(D, substruct('()', {3, 3}), two), @(D) nthargout(2, @inv, D), ...
%!            @(D) subsasgn(D, substruct('()', {1, 2}), two), @(D) diag(diag(D))}
%!     assert_same_type(f{1}, {diag(d{1})});
%!   end
%! end
%! for f = {@(D) D * Inf, @(D) D / 0, @inv}, assert_same_type(f{1}, {diag([1 0 2])}, 'fallback', true); end

%!test
%! for f = {@(P) P', @inv, @pinv, @det, @(P) P * P, @(P) P \ P', @(P) P / P', @(P) P ^ 3, @(P) P ^ -1, @(P) 2 * P, ...
%!          @(P) P([2 1 4 3], :), @(P) P(:, [2 1 4 3]), @(P) P * diag(1:4), @(P) diag(1:4) * P, @(P) P([1 1 2 3], :)}
%!   assert_same_type(f{1}, {eye(4)([2 3 4 1], :)});
%! end
%! assert_same_type(@(I) I([3 1 2], :), {eye(3)});
%! assert_same_type(@(I) I(:, [3 1 2]), {eye(3)});

%!test
%! ## Structural zeros do not spread Inf and NaN, whichever operand is on the device.
%! A = [Inf 1 2; 3 NaN 4; 5 6 7];
%! for S = {eye(3), diag([2 0 4]), diag([1i 2 4]), eye(3)([2 3 1], :), eye(3, 2), eye(3, 4), eye(3, 1)}, for device = {1, 2, 1:2}
%!   for f = {@(S, A) A * S, @(S, A) S' * A, @(S, A) S \ A, @(S, A) A / S(:, 1:min(end, 3))', @(S, A) S' * A(:, 1), @(S, A) mtimes(A, S), ...
%!            @(S, A) S' * S, @(S, A) S \ S}
%!     if ~isreal(S{1}), operand = magic(3); else, operand = A; end
%!     same_as_host(f{1}, {S{1}, operand}, 'device', device{1});
%!   end
%! end, end
%! ## Octave 7 overruns its result for a divisor with more rows than columns.
%! assert(gather(gpuArray(A) / eye(4, 3)), [A, zeros(3, 1)]);
%! assert(gather(eye(2, 'gpuArray') * [Inf 1; 1 1]), [Inf 1; 1 1]);
%! same_as_host(@(D, A) D * A, {eye(2), single([Inf 1; 1 1])});
%! same_as_host(@(D) D * ones(2), {eye(3)});

%!test
%! A = magic(3) + magic(3)';
%! same_as_host(@qr, {[1 2; 3 4; 5 7] * (1 + 2i)}, 'ulps', 40, 'scale', 'max');
%! same_as_host(@qr, {[1 3 5; 2 4 7]}, 'ulps', 40, 'scale', 'max');
%! for f = {@(A) nthargout(2, @svd, A), @(A) nthargout(2, @eig, A), @(A) nthargout(3, @lu, A)}
%!   assert(typeinfo(gather(f{1}(gpuArray(A)))), typeinfo(f{1}(A)));
%! end
%! for f = {@(D, S) D * S, @(D, S) S * D, @(D, S) S + D, @(D, S) sparse(D)}
%!   assert(issparse(f{1}(gpuArray(diag(1:3)), gpuArray(sparse(A)))));
%!   assert(gather(f{1}(gpuArray(diag(1:3)), gpuArray(sparse(A)))), f{1}(diag(1:3), sparse(A)));
%! end

%!test
%! n = 60000;
%! d = (1:n)';
%! A = gpuArray([d, -d]);
%! gpuStats('reset');
%! initial_bytes = gpuStats().peakBytes;
%! for D = {diag(gpuArray(d)), gpuArray(diag(d)), diag(d)}
%!   assert(gather(D{1}(7, 7)), 7);
%!   wait(gpuDevice);
%!   assert(gather(D{1} * A), [d, -d] .* d);
%!   assert(gather(A' * (2 * D{1}')), 2 * [d, -d]' .* d');
%!   assert(gather(D{1} \ A), [1 -1] .* ones(n, 1));
%!   assert(gather(inv(D{1} + gpuArray(eye(n))) * A), [d, -d] ./ (d + 1), eps);
%! end
%! assert(gather(eye(n)(n:-1:1, :) * A), flipud([d, -d]));
%! assert(gpuStats().peakBytes - initial_bytes < 400 * n && gpuStats().hostFallbacks == 0);

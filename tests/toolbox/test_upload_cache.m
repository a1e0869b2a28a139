% A host matrix that operators use repeatedly is uploaded once, and its copy is never stale.

%!function bytes = get_held_bytes()
%!  wait(gpuDevice);
%!  gpuStats('reset');
%!  bytes = gpuStats().peakBytes;
%!endfunction

%!function y = multiply_transposed(A, x)
%!  % In an anonymous function, Octave 7 transposes A before it multiplies.
%!  row = x';
%!  y = A' * x + (row * A.')';
%!endfunction

%!test
%! A = sin((1:50)' * (1:50)) / 50;
%! S = sparse(A .* (A > 0));
%! for f = {@(x) A * x, @(x) multiply_transposed(A, x), @(x) sum(A .* x, 2), @(x) mtimes(A, x), @(x) S * x, @(x) multiply_transposed(S, x)}
%!   [x, expected] = deal(gpuArray(ones(50, 1)), ones(50, 1));
%!   x = f{1}(x);
%!   gpuStats('reset');
%!   for k = 1:4, x = f{1}(x); end
%!   assert(gpuStats().bytesToDevice == 0, func2str(f{1}));
%!   for k = 1:5, expected = f{1}(expected); end
%!   assert(gather(x), expected, 1e-12 * norm(expected));
%! end

%!test
%! A = magic(20);
%! x = gpuArray((1:20)');
%! before = A * x;
%! A(3, 4) = -1;
%! assert(gather(A * x), A * (1:20)');
%! A += 1;
%! assert(gather(A * x), A * (1:20)');
%! A++;
%! assert(gather(A' * x), A' * (1:20)');
%! assert(gather(before), magic(20) * (1:20)');
%! reset(gpuDevice);
%! assert(gather(A * gpuArray((1:20)')), A * (1:20)');

%!test
%! x = gpuArray(ones(100, 1));
%! initial_bytes = get_held_bytes();
%! A = magic(100);
%! gather(A * x);
%! assert(get_held_bytes() >= initial_bytes + sizeof(A));
%! clear A ans
%! assert(get_held_bytes() <= initial_bytes);
%! ## An entry that is no longer used expires while its variable lives.
%! A = magic(100);
%! gather(A * x);
%! for k = 1:5000, x + 1; end
%! clear ans
%! assert(get_held_bytes() <= initial_bytes);

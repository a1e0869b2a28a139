% More than 2^32 elements. Skipped without a GPU, or with too little memory on it.

%!testif ; ~strcmp(getenv('GPULAB_DEVICE'), 'cpu') && gpuDevice().AvailableMemory > 24e9
%! n = 2^32 + 1000;
%! x = ones(n, 1, 'uint8', 'gpuArray');
%! x(2^31 + 1) = 3;
%! x(n - 2:n) = [5 6 7];
%! x(gpuArray([2^32 + 1; 2])) = gpuArray(uint8([9; 4]));
%! wait(gpuDevice());
%! assert(numel(x), n);
%! assert(gather(sum(x)), n + 2 + 15 + 8 + 3);
%! assert(gather(x([1 2 2^31 + 1, 2^32, 2^32 + 1, n]))', uint8([1 4 3 1 9 7]));
%! assert(gather(x(gpuArray([n - 1, 2^32 + 1])))', uint8([6 9]));
%! assert(gather(x(end - 3:end))', uint8([1 5 6 7]));
%! [largest, at] = max(x);
%! assert({gather(largest), gather(at)}, {uint8(9), 2^32 + 1});
%! assert(gather(find(x == 6, 1)), n - 1);
%! x(x == 1) = 2;
%! x = reshape(x, n / 8, 8);
%! assert(gather(x(end, 8)), uint8(7));
%! assert(gather(sum(x)), n / 4 + [2 0 0 1 0 0 0 19]);

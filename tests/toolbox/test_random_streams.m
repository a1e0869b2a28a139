% Which random stream a call uses, and short permutations of long ranges.

%!test
%! before = gpuStats().hostFallbacks;
%! for f = {@(n) randi(n, 1, 5), @(n) randi([2 n], n, 1, 'int8'), @randperm, @(n) randperm(20, n), @(n) rand(n, 1), ...
%!          @(n) randn([n 2]), @(n) rand(n, 'single')}
%!   rng(7);
%!   expected = f{1}(6);
%!   rng(7);
%!   assert(f{1}(gpuArray(6)), expected);
%! end
%! assert(gpuStats().hostFallbacks, before);

%!test
%! n = gpuArray(4);
%! gpurng(5);
%! expected = gather(rand(8, 1, 'gpuArray'));
%! gpurng(5);
%! assert(gather([rand(n, 1, 'gpuArray'); rand(n, 1, 'like', n)]), expected);

%!test
%! gpurng(1);
%! gpuStats('reset');
%! p = gather(gpuArray.randperm(1e12, 10));
%! assert({size(p), numel(unique(p)), all(p >= 1 & p <= 1e12 & p == fix(p)), gpuStats().kernels}, {[1 10], 10, true, 0});
%! gpurng(1);
%! assert(gather(gpuArray.randperm(1e12, 10)), p);
%! assert(size(gpuArray.randperm(5, 0)), [1 0]);
%! ## Independent draws of this many values would repeat about 120 of them.
%! [n, m] = deal(1e6, 15625);
%! p = gather(gpuArray.randperm(n, m));
%! assert(numel(unique(p)), m);
%! assert(max(abs(sort(p) / n - (1:m) / m)) < 2 / sqrt(m));
%! assert(abs(corr(p', (1:m)')) < 4 / sqrt(m));

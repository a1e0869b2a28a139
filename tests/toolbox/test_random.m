% Random numbers.

%!test
%! gpurng(42);
%! x = gather(rand(1, 6, 'gpuArray'));
%! gpurng(42);
%! first = rand(1, 'gpuArray');
%! saved = gpurng();
%! assert(gather([first, rand(1, 5, 'gpuArray')]), x);
%! gpurng(saved);
%! assert(gather(rand(1, 5, 'single', 'gpuArray')), single(x(2:end)), 1e-7);
%! gpurng(43, 'philox');
%! assert(all(gather(rand(1, 6, 'gpuArray')) ~= x));
%!error <whole number> gpurng(-1)

%!test
%! % Random123's known answer for Philox 2x32-10 at counter 0 and key 0, so both back ends agree.
%! gpurng('default');
%! x = gather(rand(1, 1000, 'gpuArray'));
%! assert(x(1), (hex2dec('6cd10df2ff1da') + 0.5) / 2^52);

%!test
%! n = 2e5;
%! for type = {'double', 'single'}
%!   u = sort(double(gather(rand(n, 1, type{1}, 'gpuArray'))));
%!   assert(u(1) > 0 && u(end) < 1 && max(abs(u - (1:n)' / n)) < 2 / sqrt(n));
%!   z = gather(randn(n, 1, type{1}, 'gpuArray'));
%!   assert(class(z), type{1});
%!   z = double(z);
%!   assert(max(abs(erfc(-sort(z) / sqrt(2)) / 2 - (1:n)' / n)) < 2 / sqrt(n));
%!   assert([var(z), mean(z .^ 4) / 3, 1 + mean(z(2:end) .* z(1:end-1))], [1 1 1], 0.03);
%! end
%! z = gather(randn(n, 1, 'like', gpuArray(single(1i))));
%! assert([var(real(z)), var(imag(z))], single([0.5 0.5]), 0.01);

%!test
%! k = gather(randi([-2 3], 300, 200, 'int8', 'gpuArray'));
%! assert({class(k), size(k)}, {'int8', [300 200]});
%! assert(histc(double(k(:))', -3:4), [0, 1e4 * ones(1, 6), 0], -0.05);
%! p = gather(gpuArray.randperm(1000));
%! assert(sort(p), 1:1000);
%! assert(abs(corr(p', (1:1000)')) < 0.15);
%! assert(numel(unique(gather(gpuArray.randperm(50, 20)))), 20);
%! assert(size(rand(0, 3, 'gpuArray')), [0 3]);
%!error rand(2, 'int8', 'gpuArray')
%!error gpuArray.randperm(3, 4)

%!test
%! n = 1e6;
%! wait(gpuDevice());
%! gpuStats('reset');
%! held = gpuStats().peakBytes;
%! inside = gather(sum(rand(n, 1, 'gpuArray') .^ 2 + rand(n, 1, 'gpuArray') .^ 2 < 1));
%! assert(4 * inside / n, pi, 0.01);
%! assert(gpuStats().kernels == 1 && gpuStats().peakBytes - held < n);

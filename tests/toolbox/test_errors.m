% Errors that depend on device data or on memory spoil only what they touch.

%!function id = identifier_of(f)
%!  id = 'no error';
%!  try, f(); catch failure, id = failure.identifier; end
%!endfunction

%!error <sqrt: .*complex\(x\)> gather(sqrt(gpuArray([4 -1])))
%!error <log: > gather(sum(log(gpuArray([4 -1]))) + 1)
%!error <power: > gather(gpuArray([4 -1]) .^ 0.3)
%!error <index out of bound> gather(gpuArray(1:3)(gpuArray([1 4])))
%!error <index out of bound> gather(gpuArray(1:3)(gpuArray([1 1.5])))
%!error id=parallel:gpu:array:pmaxsize zeros(2^40, 2^40, 'gpuArray')
%!error <must be a full numeric> gpuArray({1})
%!assert(gather(sqrt(complex(gpuArray([4 -1])))), [2 1i])
%!assert(gather(sqrt(gpuArray([NaN 4]))), [NaN 2])

%!test
%! x = gpuArray([4 -1 9]);
%! bad = sqrt(x);
%! good = x + 1;
%! later = fft(sort([bad, 1]));
%! assert(gather(good), [5 0 10]);
%! assert(identifier_of(@() gather(later * 2)), 'gpulab:complexResult');
%! assert(gather(bad), [2 NaN 3]);
%! assert(gather(sqrt(good(1) + 4)), 3);

%!test
%! ## A fault outlives the log of flags.
%! y = sqrt(gpuArray([4 -1]));
%! x = gpuArray([1 1]);
%! for k = 1:20000, x = sqrt(x); y = y + x; end
%! assert(gather(x), [1 1]);
%! assert(identifier_of(@() gather(y)), 'gpulab:complexResult');

%!test
%! ## What lies outside an assigned region is not checked.
%! x = gpuArray(1:10);
%! x(2:end) = log(x(1:end-1) - 0.5);
%! assert(gather(x), [1, log(0.5:8.5)], 4 * eps);

%!test
%! x = gpuArray((1:1e6)');
%! earlier = x + 1;
%! huge = x .* x';
%! try
%!   wait(gpuDevice());
%!   failure.identifier = 'no error';
%! catch failure
%! end
%! assert(failure.identifier, 'parallel:gpu:array:OOM');
%! assert(~isempty(regexp(failure.message, '8000000000000 bytes.*held', 'once')), failure.message);
%! assert(gather(earlier(end) + huge(3, 5)), 1e6 + 16);
%! for k = 1:2000, earlier = earlier + 1; end
%! wait(gpuDevice());
%! assert(gather(earlier(1)), 2002);
%! assert(identifier_of(@() zeros(1e6, 'gpuArray')), 'parallel:gpu:array:OOM');

%!test
%! x = gpuArray(1:3);
%! pending = x + 1;
%! gpuDevice(1);
%! assert(identifier_of(@() gather(x)), 'parallel:gpu:array:InvalidData');
%! assert(identifier_of(@() pending + 1), 'parallel:gpu:array:InvalidData');
%! assert(gather(gpuArray(1:3) * 2), [2 4 6]);

%!test
%! x = gpuArray(1:3);
%! assert(system('true'), 0);
%! clear -functions
%! assert(gather(mean(x)), 2);
%! assert(gputimeit(@() x + 1) > 0);

% Operations whose cost must follow the work asked for, not the size of the array.

%!function x = edit_repeatedly(x)
%!  for k = 1:scaled(300, 40)
%!    x(end + 1) = k;
%!    if mod(k, 3) == 0, x(end + 1) = x(end) + x(2); end
%!    if mod(k, 5) == 0, x(3) = x(end); end
%!    if mod(k, 7) == 0, x(end) = []; x(end + 2) = 1; end
%!    if mod(k, 11) == 0, x(1) = []; end
%!    if mod(k, 13) == 0, copy = x; copy(end + 1) = 77; copy(1) = 5; x(end + 1) = x(1); x(2) = copy(end); end
%!    if mod(k, 17) == 0, x([end + 2, 1]) = [4 5]; x(end + 1:end + 3) = x(2:4); end
%!    if mod(k, 19) == 0, x(end + 1) = max(x); x(end - 1:end + 1) = 3; end
%!  end
%!endfunction

%!function x = grow_dimensions(x)
%!  for k = 1:12, x(:, end + 1) = x(:, end) + k; x(2, end + 1) = k; end
%!  x(end + 1, :) = 1;
%!  for k = 1:12, x(:, :, end + 1) = x(:, :, 1) * k; end
%!  x(:, end + 1, :) = 2;
%!endfunction

%!test
%! for x = {1:20, int16(1:20)'}, same_as_host(@edit_repeatedly, x); end
%! same_as_host(@grow_dimensions, {magic(5)});
%! same_as_host(@(x) subsasgn(x, substruct('()', {22}), 1i), {1:20});

%!test
%! ## A copy would double the peak memory.
%! x = zeros(1, 1e6, 'gpuArray');
%! x(end + 1) = 1;
%! gather(x(end));
%! gpuStats('reset');
%! held_bytes = gpuStats().peakBytes;
%! for k = 1:500
%!   x(end + 1) = k;
%!   if mod(k, 50) == 0, x(k) = x(end); x(gpuArray([1 3])) = k; assert(gather(x(gpuArray([k k]))), [k k]); end
%! end
%! assert(gather(x(end - 1:end)), [499 500]);
%! assert(gpuStats().peakBytes - held_bytes < 1e5);

%!test
%! table = floor((1:20000) / 3);
%! for t = {table, fliplr(table), mod(table, 97), single(table), int32(table)}
%!   for x = {0, 17, [-1, 7000], [NaN; 6666.5]}, same_as_host(@lookup, {t{1}, x{1}}); end
%! end
%! for option = {'m', 'b', 'l', 'r', 'lr'}, same_as_host(@lookup, {table, [-1 5 1e4], option{1}}); end
%! same_as_host(@lookup, {table, 17}, 'device', 2, 'fallback', true);

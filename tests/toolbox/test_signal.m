% Convolution.

%!test
%! rand('state', 2);
%! for part = {'full', 'same', 'valid'}
%!   for dims = {[9 11; 3 3], [9 11; 2 4], [1 9; 1 4], [3 2; 4 5], [20 21; 9 8], [1 1; 2 2], [40 1; 60 1], [1100 130; 3 3]}
%!     same_as_host(@conv2, {sample('double', dims{1}(1, :)), sample('double', dims{1}(2, :)), part{1}});
%!   end
%!   same_as_host(@conv2, {[1 2 1], [1 -1], sample('single', [6 7]), part{1}}, 'device', 3);
%!   same_as_host(@convn, {sample('double', [5 4 6]), sample('double', [2 3 2]), part{1}}, 'device', [1 2]);
%! end
%! for left = {'complex double', 'uint8'}, for right = {'single', 'complex double'}
%!   same_as_host(@conv2, {sample(left{1}, [5 6]), sample(right{1}, [2 2]), 'same'});
%! end, end
%! same_as_host(@conv2, {ones(3), [1 Inf; 2 3]});
%! same_as_host(@conv2, {ones(3), [Inf, ones(1, 60)]});

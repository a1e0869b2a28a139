% class, isa, and the class names that class returns for device arrays.

%!test
%! for type = {'double', 'single', 'uint8', 'int64', 'logical'}
%!   x = cast([1 0], type{1});
%!   g = gpuArray(x);
%!   names = {'double', 'single'; 'uint8', 'logical'; 'numeric', 'float'; 'integer', 'char'};
%!   assert(isa(g, names), isa(x, names));
%!   assert({class(g), isa(g, 'gpuArray'), isa(g, type{1})}, {'gpuArray', true, true});
%! end
%! assert([isa(GPUsingle([1 2]), 'single'), isa(GPUsingle([1 2]), 'float')], [false true]);

%!test
%! ## A name from class(g) means the element class.
%! uses = {@(c) zeros(1, 2, c), @(c) ones(2, c), @(c) full(eye(2, c)), @(c) NaN(1, c), @(c) Inf(1, c), @(c) pi(c), @eps, ...
%!         @realmax, @realmin, @flintmax, @intmax, @intmin, @(c) cast(pi, c), @(c) cast(true, c), ...
%!         @(c) typecast(uint32([1 2]), c), @(c) feval(c, 300.5), @(c) str2func(c)(300.5), ...
%!         @(c) isa(single(1), c), @(c) isa(uint8(1), {c, 'char'}), @(c) bitpack(true(1, 64), c)};
%! for x = {1, single(1), uint8(1)}
%!   for f = uses
%!     same_as_host(@(a) f{1}(class(a)), x, 'fallback', true);
%!   end
%!   same_as_host(@(a, b) cast(b, class(a)), [x, {[2.5 300]}], 'device', 1:2);
%!   same_as_host(@(a, b) typecast(b, class(a)), [x, {[2.5 300]}], 'device', 1:2);
%!   same_as_host(@(a, b) isa(b, class(a)), [x, {single(2)}], 'device', 1:2);
%! end

%!test
%! ## A name from class(g) survives in containers, and is an ordinary string otherwise.
%! g = gpuArray(single([1 2]));
%! options.names = {class(g)};
%! created = zeros(2, options.names{1});
%! assert({class(created), underlyingType(created)}, {'gpuArray', 'single'});
%! assert({feval(@upper, class(g)), class(class(g)), sprintf('%s %d', class(g), g(1))}, {'GPUARRAY', 'char', 'gpuArray 1'});
%! assert(structfun(@class, struct('a', g), 'UniformOutput', false).a, 'gpuArray');
%! name = class(g);
%! name(1:6) = 'double';
%! name(7:8) = [];
%! assert(eps(name), eps);
%! rand('twister', 3);
%! expected = {rand(2, 'single'), randi(9, 2, 'single')};
%! rand('twister', 3);
%! assert({rand(2, class(g)), randi(9, 2, class(g))}, expected);

%!test
%! ## A name from class(g) is a precision for fwrite and fread.
%! g = gpuArray(int16([1 -2 300]));
%! stream = tmpfile();
%! cleanup = onCleanup(@() fclose(stream));
%! fwrite(stream, g, class(g));
%! frewind(stream);
%! assert(fread(stream, Inf, class(g)), [1; -2; 300]);

%!test
%! g = gpuArray(single([1 2]));
%! validateattributes(g, {'single'}, {'row'});
%! validateattributes(g, {'gpuArray'}, {'row'});
%! fail('validateattributes(g, {''double''}, {})', 'must be of class');

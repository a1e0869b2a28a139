% Functions of installed packages give the host's class and values on device arrays.

%!function write_file(file, text)
%!  [~] = mkdir(fileparts(file));
%!  stream = fopen(file, 'w');
%!  fputs(stream, text);
%!  fclose(stream);
%!endfunction

%!function remove_package(directory)
%!  rmpath(directory);
%!  confirm_recursive_rmdir(false, 'local');
%!  rmdir(fileparts(directory), 's');
%!endfunction

%!test
%! ## Any package: its functions get host arrays, and are told the element class of those in containers.
%! directory = fullfile(tempname(), 'sample-1.0.0');
%! write_file(fullfile(directory, 'packinfo', 'DESCRIPTION'), 'Name: sample');
%! write_file(fullfile(directory, 'take_roots.m'), 'function y = take_roots(x), y = sqrt(x); end');
%! write_file(fullfile(directory, 'cumsum.m'), 'function y = cumsum(x), y = -x; end');
%! write_file(fullfile(directory, 'get_classes.m'), ['function c = get_classes(x), f = @(v) class(v); ' ...
%!            'c = {class(x{1}), f(x{1}), get_class(x{1}), cellfun("isclass", x, "single")}; end' "\n" ...
%!            'function c = get_class(v), c = class(v); end']);
%! g = gpuArray(single([4 -1]));
%! warning('off', 'Octave:shadowed-function', 'local');
%! addpath(directory);
%! cleanup = onCleanup(@() remove_package(directory));
%! same_as_host(@take_roots, {single([4 -1])}, 'fallback', true);
%! same_as_host(@(x) cumsum(x), {single([4 -1])}, 'fallback', true);
%! assert(get_classes({g}), {'single', 'single', 'single', true});
%! clear cleanup
%! same_as_host(@(x) cumsum(x), {single([4 -1])});

%!testif ; has_packages()
%! ## The order of pkg load and the first gpuArray call does not matter.
%! check = 'x = uint8(magic(6)); disp(isequal(gather(imresize(gpuArray(x), 2)), imresize(x, 2)))';
%! for setup = {'pkg load image;', 'gpuArray(1); pkg load image;', 'pkg load image; gpuArray(1); pkg unload image; clear all; pkg load image;'}
%!   assert(in_new_octave(['warning off; ' setup{1} check]), '1');
%! end

%!testif ; has_packages()
%! ## Loading a package keeps the device versions of the functions that it replaces.
%! warning('off', 'Octave:shadowed-function', 'local');
%! pkg load image signal statistics
%! x = single(magic(6) / 7);
%! for f = {@(a) padarray(a, [1 2]), @(a) padarray(a, [7 2], 'symmetric', 'pre'), @rms, @(a) rms(a, 2), @mean, @(a) mean(a > 2, 'all'), ...
%!          @median, @(a) std(a, 1, 2), @var, @(a) imfilter(a, [1 2; 3 4], 'replicate'), @mat2gray, @dct, @hilbert, @geomean}
%!   same_as_host(f{1}, {x}, 'ulps', 16, 'scale', 'max');
%! end
%! same_as_host(@(a) padarray(a, [2 2], 'reflect'), {x}, 'fallback', true);
%! same_as_host(@var, {x}, 'results', 2, 'fallback', true);
%! same_as_host(@(a) imdilate(ones(5), strel('arbitrary', a)), {logical(eye(3))}, 'fallback', true);
%! pkg unload image signal statistics
%! same_as_host(@(a) padarray(a, [1 2]), {x});

%!testif ; has_packages()
%! ## The functions that list_package_functions leaves out because invalid arguments crash them.
%! pkg load image signal
%! for f = {@(a) bwboundaries(a > 20){1}, @(a) bwlabel(a > 20), @(a) bwlabeln(a > 20), @(a) imreconstruct(a - 9, a), ...
%!          @(a) nonmax_suppress(a, a / 12), @(a) pwelch(a(:)), @(a) sos2ss(a(1:2, :)), @(a) vmcdf(a(1) / 40, 0, 1)}
%!   same_as_host(f{1}, {magic(6)}, 'fallback', true);
%! end

%!testif ; has_packages() && is_octave_7()
%! ## Other releases of the packages may crash on other invalid arguments, so only Debian 12's are swept by default.
%! ## Each function is tried with one element type; sweep_packages says how to try them all.
%! warning('off', 'Octave:shadowed-function', 'local');
%! types = {'double', 'single', 'uint8'};
%! [problems, compared] = deal({}, 0);
%! for k = 1:numel(types)
%!   [found, count] = sweep_packages(types(k), numel(types), k - 1);
%!   problems = [problems, found];
%!   compared += count;
%! end
%! assert(isempty(problems), strjoin(problems, "\n"));
%! assert(compared > 1000);

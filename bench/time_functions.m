function time_functions(library, type, n, varargin)
% Times the cases of function_cases.tsv (all, or those named) on about n elements of `type` (double,
% single or complex), in plain Octave (library 'octave') or on the device ('gpulab').
% Prints a TSV row each: name, library, type, n, median seconds, checksum.
place = @(a) a;
as_r = {strrep(type, 'complex', 'double')};
finish = '';
if strcmp(library, 'gpulab')
  place = @gpuArray;
  as_r{end + 1} = 'gpuArray';
  device = gpuDevice();
  finish = 'wait(device);';
end
values = @(step) mod(place(1:n)' * step, 1) + 1e-3;
x = values(0.6180339887498949);
y = values(0.4142135623730951);
m = x > 0.5;
[~, p] = sort(x);
k = ceil(p / 2);
if strcmp(type, 'complex'), [x, y] = deal(complex(x, y), complex(y, x)); end
if strcmp(type, 'single'), [x, y] = deal(single(x), single(y)); end
r = real(x);
bins = ceil(1000 * double(r));
part = @(a, dims) reshape(a(1:prod(dims)), dims);
side = 2 * ceil(floor(sqrt(n)) / 2) - 1;
third = floor(n / 3);
A = part(x, [side side]);
B = part(y, [side side]);
W = part(x, [3 third]);
T = part(x, [third 3]);
N = part(x, repmat(floor(cbrt(n)), 1, 3));
P = part(x, [256 floor(n / 256)]);
K = part(y, [3 3]);
L = part(y, [9 9]);
[~, q] = sort(real(A(:, 1)));

cases = fileread(fullfile(fileparts(mfilename('fullpath')), 'function_cases.tsv'));
for row = regexp(cases, '^(\w+)\t\S+\t([^\t]+)', 'tokens', 'lineanchors')
  [name, expression] = row{1}{:};
  if ~isempty(varargin) && ~any(strcmp(name, varargin)), continue; end
  % A loop in place, since calling a handle would take longer than a small case does.
  calls = ['started = tic(); for call = 1:repeats, result = []; result = ' expression '; ' finish ...
           ' end, seconds = toc(started) / repeats;'];
  repeats = 1;
  eval([calls calls]);
  repeats = ceil(1e-3 / seconds);
  times = zeros(1, 5);
  for trial = 1:numel(times)
    eval(calls);
    times(trial) = seconds;
  end
  printf('%s\t%s\t%s\t%d\t%.4g\t%.12g\n', name, library, type, n, median(times), ...
         checksum(double(result(:)), place));
  fflush(stdout);
end
end

function total = checksum(values, place)
weights = mod(place(0:numel(values) - 1)', 7) + 1;
total = double(sum(abs(real(values) + 2 * imag(values)) .* weights));
end

function at = argmax(a, dim)
[~, at] = max(a, [], dim);
end

function a = assigned(a, value, varargin)
a(varargin{:}) = value;
end

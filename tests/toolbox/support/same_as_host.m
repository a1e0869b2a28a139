function same_as_host(f, inputs, varargin)
% Checks f(inputs{:}) on the device against plain Octave: class, size, values and error identifiers.
% Zeros must have the same sign, unless the error allowed is absolute or relative to a complex magnitude.
% Options, as name and value:
%   'ulps', n       allowed error, in eps of the larger of each value and 'scale' (default 0: exact)
%   'scale', s      see 'ulps'; 'max' is the largest finite magnitude in the result
%   'results', n    how many results to compare (default 1)
%   'device', k     which inputs to move to the device (default: the first)
%   'fallback', tf  whether the call may run on the host (default false)
%   'zero_signs', tf  whether to compare them; false if the result is one of several equal inputs
% Where the host gives a complex result for real inputs, the device may raise its error instead.
options = struct('ulps', 0, 'scale', 0, 'results', 1, 'device', 1, 'fallback', false, 'zero_signs', true);
for k = 1:2:numel(varargin), options.(varargin{k}) = varargin{k + 1}; end
moved = inputs;
for k = options.device, moved{k} = gpuArray(inputs{k}); end

[expected, host_error] = attempt(f, inputs, options.results);
before = unexplained_fallbacks();
[actual, device_error] = attempt(f, moved, options.results);
if ~isempty(host_error)
  if isempty(device_error), complain(f, inputs, 'no error, but Octave says: %s', host_error.message); end
  if is_internal_error(device_error) || ~strcmp(device_error.identifier, host_error.identifier)
    complain(f, inputs, 'error ''%s'' (%s), but Octave raises ''%s'' (%s)', device_error.identifier, ...
             device_error.message, host_error.identifier, host_error.message);
  end
  return
end
if ~isempty(device_error)
  if is_domain_error(device_error, inputs, expected), return; end
  complain(f, inputs, 'error: %s', device_error.message);
end
if ~options.fallback && unexplained_fallbacks() > before, complain(f, inputs, 'ran on the host'); end
for k = 1:options.results
  problem = difference(actual{k}, expected{k}, options);
  if ~isempty(problem), complain(f, inputs, 'result %d: %s', k, problem); end
end
end

function count = unexplained_fallbacks()
% Calls for which this host has a rule of its own are meant to run there.
count = gpuStats().hostFallbacks - feval('__gpu_host_differences__');
end

function [results, failure] = attempt(f, inputs, count)
results = cell(1, count);
failure = [];
state = warning();
warning('off', 'all');
try
  [results{:}] = f(inputs{:});
  for k = 1:count, result = results{k}; end  % Octave 10 objects to a missing result only now
  [results{:}] = gather(results{:});
catch failure
end
warning(state);
end

function problem = difference(actual, expected, options)
problem = '';
if ~strcmp(class(actual), class(expected)) || ~size_equal(actual, expected)
  problem = sprintf('%s, not %s', describe(actual), describe(expected));
  return
end
wrong = ~(actual == expected | (isnan(actual) & isnan(expected)));
if options.ulps > 0 && isfloat(expected)
  scale = options.scale;
  if ischar(scale), scale = max([0; abs(expected(isfinite(expected)))(:)]); end
  bound = options.ulps * eps(class(expected)) * max(max(abs(expected), scale), realmin(class(expected)));
  close = @(a, b) a == b | abs(a - b) <= min(bound, realmax(class(expected)));
  wrong = wrong & ~(close(real(actual), real(expected)) & close(imag(actual), imag(expected)));
end
if isfloat(expected) && options.zero_signs && isequal(options.scale, 0) && (isreal(expected) || options.ulps == 0)
  wrong = wrong | has_opposite_zero(real(actual), real(expected));
  if iscomplex(actual) && iscomplex(expected), wrong = wrong | has_opposite_zero(imag(actual), imag(expected)); end
end
if any(wrong(:))
  k = find(wrong, 1);
  problem = sprintf('element %d is %s, not %s', k, format_element(actual, k), format_element(expected, k));
end
end

function tf = has_opposite_zero(actual, expected)
tf = actual == 0 & expected == 0 & xor(signbit(actual), signbit(expected));
end

function text = format_element(x, index)
text = sprintf('%.17g', real(x)(index));
if iscomplex(x), text = sprintf('%s%+.17gi', text, imag(x)(index)); end
end

function text = describe(value)
if ischar(value)
  text = ['''' value(:)' ''''];
elseif ~isnumeric(value) && ~islogical(value)
  text = class(value);
elseif ~isempty(value) && numel(value) <= 40 && ismatrix(value)
  text = sprintf('%s(%s)', class(value), mat2str(double(value), 9));
else
  text = sprintf('%s %s', mat2str(size(value)), class(value));
end
end

function complain(f, inputs, template, varargin)
error('%s with %s: %s', func2str(f), strjoin(cellfun(@describe, inputs, 'UniformOutput', false), ', '), ...
      sprintf(template, varargin{:}));
end

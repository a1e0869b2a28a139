function [problems, compared] = sweep_core(types, names, make_more_lists = @(make) {})
% Calls functions of core Octave with several lists of arguments. Wherever the host's call works, the
% device's must give the same. Returns what did not, and how many calls were compared.
% MAKE_MORE_LISTS returns further rows like those of argument_lists.
% For the full sweep: sweep_core(element_types('all'), numeric_functions())
warnings = warning('off', 'all');
warn_again = onCleanup(@() warning(warnings));
stand_in = fullfile(fileparts(mfilename('fullpath')), 'quick_usage');
addpath(stand_in);
restore = onCleanup(@() rmpath(stand_in));
problems = {};
compared = 0;
for type = types
  lists = argument_lists(type{1}, make_more_lists);
  % With integers, Octave's own mpoles never returns, nor do the functions that call it.
  endless = merge(any(strfind(type{1}, 'int')), {'mpoles', 'residue'}, {});
  for name = names(~ismember(names, endless))
    for k = 1:rows(lists)
      [inputs, device] = lists{k, :};
      try
        seed_generators();
        evalc('expected = feval(name{1}, inputs{:});');
      catch
        continue
      end
      inputs(device) = cellfun(@gpuArray, inputs(device), 'UniformOutput', false);
      compared += 1;
      try
        seed_generators();
        evalc('actual = feval(name{1}, inputs{:});');
        compare(actual, expected, name{1});
      catch failure
        if is_domain_error(failure, lists{k, 1}, {expected}), continue; end
        problems{end + 1} = sprintf('%s, %s, list %d: %s', name{1}, type{1}, k, ...
                                    regexprep(failure.message, '\s+', ' '));
      end
    end
  end
end
if compared == 0, error('sweep_core: no call of the %d functions works on the host', numel(names)); end
end

function lists = argument_lists(type, make_more_lists)
% Each row has the arguments, and which of them go to the device.
if strncmp(type, 'complex ', 8)
  make = @(x) cast(x + 0.5i * flip(x, 2), type(9:end));
elseif strcmp(type, 'logical')
  make = @(x) x > 1;
else
  make = @(x) cast(x, type);
end
[s, v, w, m] = deal(make(3), make([1 2 4 5]), make([3 1 2 2]), make([4 1 2; 1 5 3; 2 3 6]));
lists = {{s}, 1; {w}, 1; {m}, 1; {make([])}, 1; {make(cat(3, [1 2; 3 5], [2 2; 4 1]))}, 1
         {v, w}, 1:2; {m, m}, 2; {m, 2}, 1; {2, s}, 2; {v, w, 2}, 1:2; {v, w, v}, 3};
lists = [lists; make_more_lists(make)];
end

function seed_generators()
for generator = {@rand, @randn, @rande, @randg, @randp}, generator{1}('state', 1); end
end

function compare(actual, expected, name)
if isobject(expected) || isstruct(expected)
  assert({class(actual), fieldnames(struct(actual))}, {class(expected), fieldnames(struct(expected))});
  [actual, expected] = deal(struct2cell(struct(actual)), struct2cell(struct(expected)));
elseif is_function_handle(expected)
  [actual, expected] = deal(func2str(actual), func2str(expected));
end
if iscell(expected) && iscell(actual) && size_equal(actual, expected)
  cellfun(@(a, e) compare(a, e, name), actual, expected);
  return
end
actual = gather(actual);
assert(class(actual), class(expected));
if ~isfloat(expected)
  assert(isequaln(actual, expected), 'values or sizes differ');
  return
end
if ~size_equal(actual, expected), error('size %s, not %s', mat2str(size(actual)), mat2str(size(expected))); end
scale = max([1; abs(full(expected(isfinite(expected))(:)))]);
close = actual == expected | abs(actual - expected) <= 300 * eps(class(expected)) * scale | ...
        (isnan(actual) & isnan(expected));
if ~all(close(:)), error('%s, not %s', num2str(actual(~close)(1)), num2str(expected(~close)(1))); end
end

function varargout = gpulab_fallback(name, reason, varargin)
% For the gateway: runs a call that has no device version on the host, and moves its results back.
varargout = {};
is_ours = cellfun(@(value) builtin('isa', value, 'gpulab_array'), varargin);
if any(strcmp(name, {'horzcat', 'vertcat', 'cat'})) && any(cellfun('isclass', varargin, 'cell'))
  varargout = {joined_to_cells(name, varargin, is_ours)};
  return
end
if strcmp(name, 'subsref') && numel(varargin{2}) > 1
  % g(...)(...) needs no host: it is one level after another.
  varargout = {subsref(subsref(varargin{1}, varargin{2}(1)), varargin{2}(2:end))};
  return
elseif strcmp(name, 'subsasgn') && ~is_ours(1)
  % The array is only being put into something else, as containers.Map does.
  varargout = {builtin('subsasgn', varargin{:})};
  return
elseif strcmp(name, 'subsasgn')
  varargout = {assigned(varargin{:})};
else
  [varargout{1:nargout}] = gpulab_gathering(name, varargin{:});
end
if ~all(cellfun(@(value) ischar(value) || iscellstr(value), varargout)), gpulab_mex('#report', name, reason, varargin{:}); end
if strcmp(name, 'subsasgn') && isa(varargin{1}, 'GPUtype')
  gpulab_mex('#overwrite', varargin{1}, varargout{1});
  varargout = varargin(1);
else
  varargout = uploaded(varargout, varargin(is_ours));
end
end

% In [c, g] with a cell c, the array becomes one more element, and stays where it is.
function joined = joined_to_cells(name, pieces, is_ours)
for k = find(is_ours)
  if isempty(pieces{k}) || (k == 1 && strcmp(name, 'cat'))
    pieces{k} = gather(pieces{k});
  else
    pieces{k} = pieces(k);
  end
end
joined = feval(name, pieces{:});
end

function whole = assigned(whole, s, value)
if ~isscalar(s) || ~strcmp(s.type, '()')
  error('gpulab:badInput', 'a %s can be assigned to only as A(...) = X', class(whole));
end
[whole, value] = gather(whole, value);
subscripts = gpulab_gathered(s.subs);
if isa(value, 'double') && isequal(size(value), [0 0])
  whole(subscripts{:}) = [];
else
  whole(subscripts{:}) = value;
end
end

function value = uploaded(value, models)
if iscell(value)
  for k = 1:numel(value), value{k} = uploaded(value{k}, models); end
elseif (isnumeric(value) || islogical(value)) && ~issparse(value) && ~isobject(value)
  value = gpulab_mex('#upload', value, models{:});
end
end

function varargout = gpulab_shared_name(name, varargin)
% Calls a function that the Parallel Computing Toolbox has too. If that toolbox has the name gpuArray,
% the call is its own: code that asks canUseGPU then goes on to make its arrays.
if ~strcmp(gpulab_class_name(), 'gpuArray') && ~strcmp(fileparts(which(name)), fileparts(mfilename('fullpath')))
  [varargout{1:nargout}] = feval(name, varargin{:});
else
  [varargout{1:nargout}] = gpulab_mex(name, varargin{:});
end
end

function name = gpulab_class_name()
% The class of device arrays, which is gpuArray unless another toolbox has that name. That toolbox
% then keeps all its names, so the binding moves to the end of the path.
persistent class_name
if isempty(class_name)
  try
    class_name = gpuArray.gpulab_name();
  catch
    class_name = 'gpulabArray';
    directory = fileparts(mfilename('fullpath'));
    warning('gpulab:nameTaken', ['gpuArray is %s, so gpulab''s arrays have the class gpulabArray. ' ...
            'To take the name, put %s first on the path and restart.'], which('gpuArray'), directory);
    addpath(directory, '-end');
  end
end
name = class_name;
end

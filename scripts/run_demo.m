function run_demo(picture_file)
% Runs each benchmark program in plain Octave and on the device, compares, and draws a picture.
device = gpuDevice();
fprintf('Device: %s\n\n%-20s %12s %12s %9s %10s\n', device.Name, 'program', 'Octave, ms', ...
        'gpulab, ms', 'speed-up', 'difference');
% A GPU needs big inputs to show its speed; these two take plain Octave only seconds at that size.
large = {};
if canUseGPU() && ~strcmp(getenv('GPULAB_DEVICE'), 'cpu'), large = {'image_pipeline', 'linear_solve'}; end
for file = dir(fullfile(fileparts(which('heat2d')), '*.m'))'
  name = file.name(1:end-2);
  compare(name, merge(any(strcmp(name, large)), 'large', 'small'));
end
draw_mandelbrot(picture_file);
end

function compare(name, scale)
w = feval(name, scale);
started = tic();
expected = w.run(w.inputs{:});
plain_seconds = toc(started);

inputs = cellfun(@gpuArray, w.inputs, 'UniformOutput', false);
actual = gather(w.run(inputs{:}));
device_seconds = gputimeit(@() w.run(inputs{:}));
difference = norm(actual(:) - expected(:)) / norm(expected(:));
fprintf('%-20s %12.1f %12.2f %8.1fx %10.1e%s\n', name, 1e3 * plain_seconds, 1e3 * device_seconds, ...
        plain_seconds / device_seconds, difference, merge(strcmp(scale, 'large'), '  (large)', ''));
fflush(stdout);
if ~(difference <= w.tolerance), error('%s differs from plain Octave by more than %g', name, w.tolerance); end
end

function draw_mandelbrot(file)
c = gpuArray(linspace(-0.76, -0.72, 960)) + 1i * linspace(0.205, 0.175, 720)';
z = c;
count = ones(size(c), 'gpuArray');
for k = 1:400
  z = z.^2 + c;
  count = count + (abs(z) <= 2);
end
shade = log(count) / log(401);
picture = gather(uint8(255 * (shade < 1) .* (0.5 + 0.5 * cos(9 * shade + cat(3, 0, 0.8, 1.6)))));
try
  imwrite(picture, file);
  fprintf('\nDrew %s\n', file);
catch failure
  fprintf('\nNo picture, since imwrite failed: %s\n', failure.message);
end
end

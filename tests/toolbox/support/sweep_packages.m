function [problems, compared] = sweep_packages(types, stride = 1, offset = 0)
% Runs sweep_core on every STRIDE-th function of the image, signal and statistics packages, after the first OFFSET.
% For the full sweep: sweep_packages(element_types('all'))
packages = {'image', 'signal', 'statistics'};
pkg('load', packages{:});
names = cellfun(@list_package_functions, packages, 'UniformOutput', false);
names = [names{:}];
[problems, compared] = sweep_core(types, names(offset + 1:stride:end), @make_argument_lists);
end

function lists = make_argument_lists(make)
% Adds images, signals and samples to sweep_core's rows. MAKE converts an array to the element type.
image = make(mod((1:6)' * (2:8) * 5, 17) / 4);
color_image = cat(3, image, flipud(image), fliplr(image));
signal = make(4 * sin((1:16)' .^ 2));
lists = {{image}, 1; {color_image}, 1; {image, [3 3]}, 1; {image, ones(3) / 9}, 1; {image, flipud(image)}, 1:2
         {signal}, 1; {make([0.25 -1 NaN Inf 0 2])}, 1; {[1 2 1] / 4, [1 -0.5], signal}, 3; {make([0.25 0.5 1]), 2, 3}, 1};
end

function tf = has_packages()
% Whether the image, signal and statistics packages are installed.
installed = cellfun(@(package) package.name, pkg('list'), 'UniformOutput', false);
tf = all(ismember({'image', 'signal', 'statistics'}, installed));
end

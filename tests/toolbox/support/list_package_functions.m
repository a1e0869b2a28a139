function names = list_package_functions(package)
% The functions and class constructors of a loaded package that compute on numbers. It leaves out those that plot,
% prompt, read or write files, or evaluate code.
about = pkg('list', package){1};
directories = strsplit(path(), pathsep());
names = {};
for directory = directories(startsWith(directories, {about.dir, about.archprefix}))
  files = glob(fullfile(directory{1}, {'*.m', '*.oct', '@*'}));
  [~, found] = cellfun(@fileparts, files', 'UniformOutput', false);
  names = [names, strrep(found, '@', '')];
end
autoloads = autoload();
names = [names, {autoloads(startsWith({autoloads.file}, about.archprefix)).function}];
has_side_effects = '^(__|analyze75|libsvm|tiff_|data2fun$|imgetfile$|imcrop$|impixel$|loadmodel$|crossval$)';
plots = 'plot|chart|^(dendrogram|gscatter|hist3|histfit|imshowpair|montage|subimage|violin|viscircles|zplane|bar3h?|einstein)$';
names = unique(names(cellfun(@isempty, regexpi(names, [has_side_effects '|' plots], 'once'))));
% On host arrays too, some of the sweep's argument lists crash these, take minutes, or change persistent state.
% test_packages.m calls them with valid arguments.
names = setdiff(names, {'bwboundaries', 'bwlabel', 'bwlabeln', 'imreconstruct', 'nonmax_suppress', 'nonmax_supress', 'pwelch', 'sos2ss', 'vmcdf'});
end

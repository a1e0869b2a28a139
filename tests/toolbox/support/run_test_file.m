function run_test_file(file)
% Runs a file's test blocks, prints the counts, and exits with 1 if any failed or none ran.
log_file = tempname();
stream = fopen(log_file, 'w');
[passed, total, ~, ~, lacking, skipped] = test(file, 'quiet', stream);
fclose(stream);
log_text = fileread(log_file);
delete(log_file);
% Of a skipped block, only the condition is printed. The values of shared variables are left out.
report = regexprep(log_text, '\nshared variables .*?(?=\n\*{5} |$)', '');
printf('%s\n', regexprep(report, '\*{5} testif *([^\n]*)\n((?!\*{5} )[^\n]*\n)*?-{5} skipped[^\n]*', 'skipped: $1'));
% The counts leave out %!shared and %!function blocks, but the log marks every failure.
failed = max(total - passed, numel(regexp(log_text, '^!{5} ', 'lineanchors')));
printf('%d passed, %d failed, %d skipped\n', passed, failed, lacking + skipped);
exit(failed > 0 || total + lacking + skipped == 0);
end

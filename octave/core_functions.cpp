// A function of Octave or of a package that met a device array unprepared could misread it. So none
// does: each is listed here as safe, or gets host arrays.

#include "core_functions.h"

#include <octave/interpreter.h>
#include <octave/load-path.h>
#include <octave/ov-fcn-handle.h>
#include <octave/parse.h>

#include <filesystem>

#include "builtins.h"
#include "element_class.h"
#include "fallback.h"
#include "functions/table.h"
#include "gpu_value.h"
#include "packages.h"
#include "toolbox_value.h"

namespace gpulab::binding {
namespace {

enum class Treatment {
  Direct,        // gets the device array itself
  DirectIfReal,  // is Direct for real, full gpuArrays, and otherwise Fallback
  Output,        // gets host arrays, with no warning, and its results stay on the host
  Fallback,      // gets host arrays, with a warning, and its results go to the device
};

// These ask only for an array's size or kind, or pass it on.
constexpr std::string_view kDirect =
    " __fieldnames__ __methods__ assignin builtin cell2mat cell2struct celldisp cellfun class "
    "columns common_size deal end eval evalc evalin feval getappdata guidata is_dq_string "
    "is_function_handle is_sq_string isa isbool iscell iscellstr ischar iscolumn iscomplex isempty "
    "isfield isfloat isinteger isjava iskeyword islogical ismatrix isnull isnumeric isobject "
    "isreal isrow isscalar issparse issquare isstr isstring isstruct isvarname isvector length "
    "metaclass ndims numel numfields onCleanup optimget optimset rows setappdata size size_equal "
    "sizeof strcmp strcmpi strncmp strncmpi struct structfun subsasgn subsref typeinfo "
    // These are made of operations that run on the device.
    "bounds cart2sph center cond curl detrend divergence fftconv fftfilt flipdim interpft "
    "kurtosis linsolve meansq moment polyarea postpad prepad range shift skewness sph2cart ";
// These test isreal.
constexpr std::string_view kDirectIfReal = " beta mustBeInteger mustBeReal rotdim ";
constexpr std::string_view kDirectFolders = " elfun miscellaneous ";

constexpr std::string_view kOutput =
    " cell colormap fclose fflush fgetl fgets fopen fprintf fputs fread fscanf fseek fskipl fwrite "
    "get image imagesc imshow imwrite ishghandle pause printf puts rgbplot rng set spy toc ";
constexpr std::string_view kOutputFolders =
    " appearance audio draw gui help io java path pkg prefs profiler testfun util web ";

// Exceptions to their folders.
constexpr std::string_view kFallback =
    " cast contourc cplxpair cylinder diffuse ellipsoid hist isocaps isocolors isonormals "
    "isosurface lin2mu "
    "list_primes meshgrid mu2lin ndgrid peaks reducepatch reducevolume smooth3 specular sphere "
    "stream2 stream3 surfnorm swapbytes ";

// Functions of the image, signal and statistics packages that consist of device operations.
constexpr std::string_view kPackageDirect =
    " corr2 db2pow dct dst fftconv2 fftconvn geomean harmmean hilbert idct imabsdiff "
    "imadd imcomplement imdivide imfilter immse immultiply imsubtract integralImage mat2gray mean2 "
    "nanmax nanmin nansum pdist2 peak2peak peak2rms pow2db rssq std2 stdnormal_cdf stdnormal_inv "
    "stdnormal_pdf xcorr2 ";
constexpr std::string_view kPackageOutput =
    " analyze75write boxplot cdfplot confusionchart dendrogram freqs_plot gscatter histfit "
    "imshowpair libsvmwrite "
    "montage normplot ppplot qqplot subimage violin viscircles wblplot zplane ";

bool is_listed(std::string_view list, const std::string& name) {
  return list.find(' ' + name + ' ') != std::string_view::npos;
}

Treatment treatment_of(const std::string& name, const std::string& folder) {
  if (is_listed(kDirect, name)) return Treatment::Direct;
  if (is_listed(kDirectIfReal, name)) return Treatment::DirectIfReal;
  if (is_listed(kFallback, name)) return Treatment::Fallback;
  if (is_listed(kDirectFolders, folder)) return Treatment::Direct;
  if (is_listed(kOutput, name) || is_listed(kOutputFolders, folder) || name.starts_with("__go_"))
    return Treatment::Output;
  return Treatment::Fallback;
}

// Function files take a complex array for real only once Octave has narrowed it, and their
// assignments would change the caller's GPUmat variables.
bool has_only_real_arrays(const octave_value_list& arguments) {
  return !contains_match(Cell(arguments), [](const octave_value& value) {
    return ToolboxValue::in(value) && (!GpuValue::in(value) || value.iscomplex());
  });
}

// The origin is that of the function on the load path at the time of the call.
Treatment get_treatment(const std::string& name, const std::string& folder, Origin origin) {
  // A user's own function of the same name takes device arrays as it would under any other.
  if (origin == Origin::User) return Treatment::Direct;
  if (origin == Origin::Core) return treatment_of(name, folder);
  if (is_listed(kPackageDirect, name)) return Treatment::DirectIfReal;
  return is_listed(kPackageOutput, name) ? Treatment::Output : Treatment::Fallback;
}

void install(octave::symbol_table& symbols, const std::string& name, const std::string& folder,
             Origin origin) {
  const bool is_ours = own_functions().contains(name) || function_table().find(name);
  if (is_ours && origin == Origin::Package) return install_replaced(symbols, name);
  if (is_ours || get_treatment(name, folder, origin) == Treatment::Direct) return;
  install_method(symbols, name, "gpuArray", [=](const octave_value_list& arguments, int results) {
    const octave_value function = host_function(name);
    const Treatment treatment = get_treatment(name, folder, get_origin(*function.function_value()));
    if (treatment == Treatment::Direct ||
        (treatment == Treatment::DirectIfReal && has_only_real_arrays(arguments)))
      return octave::feval(function, arguments, results);
    if (treatment == Treatment::DirectIfReal)
      return fall_back(name, arguments, results,
                       "an argument is complex, sparse or a GPUmat variable");
    return treatment == Treatment::Output ? octave::feval(name, gathered(arguments), results)
                                          : fall_back(name, arguments, results);
  });
}

// Installs methods for the functions that have joined the load path since the last call.
void scan_load_path(octave::symbol_table& symbols) {
  static std::set<std::string> directories, autoloads;
  const octave::load_path& path = the_interpreter().get_load_path();
  for (const std::string& directory : path.dir_list()) {
    if (!directories.insert(directory).second) continue;
    const Origin origin = get_origin(directory);
    if (origin == Origin::User) continue;
    const std::string folder =
        origin == Origin::Core ? std::filesystem::path(directory).filename() : "";
    for (const std::string& name : path.files(directory, true).std_list())
      install(symbols, name, folder, origin);
  }
  for (const std::string& name : the_interpreter().autoloaded_functions()) {
    if (autoloads.insert(name).second) install(symbols, name, "", Origin::Core);
  }
}

// pkg load changes the load path through these functions.
void watch_load_path(octave::symbol_table& symbols) {
  for (const char* name : {"addpath", "path"}) {
    install_override(
        symbols, name, [](const octave_value_list& arguments) { return !arguments.empty(); },
        [&symbols, original = symbols.find_built_in_function(name)](
            const octave_value_list& arguments, int results) {
          const octave_value_list values = call_built_in(original, arguments, results);
          scan_load_path(symbols);
          return values;
        });
  }
}

// Given a function by name, cellfun does not look for its methods.
bool names_a_method(const octave_value_list& arguments) {
  return arguments.length() > 1 && arguments(0).is_string() && arguments(0).rows() == 1 &&
         the_interpreter()
             .get_symbol_table()
             .find_method(arguments(0).string_value(), "gpuArray")
             .is_defined() &&
         holds_device_data(Cell(arguments));
}

octave_value_list cellfun_with_handle(octave_value_list arguments, int results) {
  arguments(0) = new octave_fcn_handle(arguments(0).string_value());
  return octave::feval("cellfun", arguments, results);
}

// cellfun('isclass', ...) reads the class without calling class.
bool tests_element_class(const octave_value_list& arguments) {
  return arguments.length() == 3 && arguments(0).is_string() && arguments(0).rows() == 1 &&
         arguments(0).string_value() == "isclass" && holds_device_data(arguments(1)) &&
         is_caller_installed_code();
}

}  // namespace

void install_core_fallbacks(octave::symbol_table& symbols) {
  install_override(symbols, "cellfun", names_a_method, cellfun_with_handle);
  install_override(symbols, "cellfun", tests_element_class,
                   [](const octave_value_list& arguments, int results) {
                     return octave::feval("cellfun", gathered(arguments), results);
                   });
  watch_load_path(symbols);
  for (const std::string& name : symbols.built_in_function_names())
    install(symbols, name, "", Origin::Core);
  scan_load_path(symbols);
}

}  // namespace gpulab::binding

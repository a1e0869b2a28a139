// Writes the binding's .m files: generate octave|matlab PROJECT_FOLDER OUTPUT_FOLDER

#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "class_methods.h"
#include "functions/gpumat.h"

namespace gpulab::mex {
namespace {

namespace fs = std::filesystem;

// The functions of MathWorks' toolbox that a program can call before it has any device array.
const std::set<std::string> kParallelToolboxNames = {"canUseGPU", "gpuDevice", "gpuDeviceCount",
                                                     "gpurng",    "gputimeit", "validateGPU"};

std::string read(const fs::path& file) {
  std::ifstream in(file);
  if (!in) fail("", "cannot read {}", file.string());
  return (std::ostringstream() << in.rdbuf()).str();
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// The words of a file, less its comments.
std::vector<std::string> names_in(const fs::path& file) {
  std::vector<std::string> names;
  std::istringstream lines(read(file));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string word; words >> word;) names.push_back(word);
  }
  return names;
}

std::string forwarder(std::string_view name, std::string_view callee, std::string_view target,
                      std::string_view help = "") {
  const std::string comment = help.empty() ? "" : "% " + replaced(std::string(help), "\n", "\n% ");
  return fmt::format(
      "function varargout = {}(varargin)\n{}{}[varargout{{1:nargout}}] = {}('{}', varargin{{:}});\n"
      "end\n",
      name, comment, help.empty() ? "" : "\n", callee, target);
}

// No name may start with an underscore in MATLAB, so __gpu_x__ becomes gpulab_gpu_x.
std::string legal_name(const std::string& name) {
  return name.starts_with("__") ? "gpulab_" + name.substr(2, name.size() - 4) : name;
}

class Generator {
 public:
  Generator(bool for_matlab, fs::path project, fs::path output)
      : for_matlab_(for_matlab), project_(std::move(project)), output_(std::move(output)) {}

  // The first file written under a name stays.
  void run() {
    copy(source("classes"));
    copy(source("functions"));
    if (!for_matlab_) copy(source("missing_in_octave"));
    copy(project_ / "toolbox");
    for (const Table* table : {&class_methods(), &function_table()}) {
      for (const auto& [name, function] : table->functions()) add(name, function, kArrays);
    }
    for (const auto& [name, function] : gpumat::table().functions())
      add(name, function, kVariables);
    for (const char* name : {"arrayfun", "bsxfun"}) add_method(kArrays, name);
    for (const std::string& name : names_in(source("shown.txt")))
      write(kArrays + name + ".m", forwarder(name, "gpulab_gathering", name));
    for (const std::string& name : names_in(source("on_host.txt"))) add_method(kArrays, name);
    if (for_matlab_) {
      for (const std::string& name : names_in(source("on_host_in_matlab.txt")))
        add_method(kArrays, name);
    }
    // In [g; 1, 2] Octave looks for a method even for the row that holds no object.
    add_to_octave_classes("horzcat", forwarder("horzcat", "builtin", "horzcat"));
    for (const char* name : {"gpuArray", "gpulabArray"}) {
      const std::string text =
          replaced(read(source("array_class.m.in")), "@CREATORS@\n", creators_);
      write(fmt::format("@{0}/{0}.m", name), replaced(text, "@CLASS@", name));
    }
    remove_stale_files();
  }

 private:
  static constexpr const char *kArrays = "@gpulab_array/", *kVariables = "@GPUtype/";

  fs::path source(const char* name) const { return project_ / "matlab" / name; }

  // Class attributes are not inherited, so each class of array gets the list.
  std::string add_inferior_classes(const std::string& text) const {
    if (!for_matlab_ || !(text.contains(" < gpulab_array\n") || text.contains(" < GPUtype\n")))
      return text;
    return replaced(text, "classdef ",
                    fmt::format("classdef (InferiorClasses = {{?{}}}) ",
                                fmt::join(names_in(source("graphics_classes.txt")), ", ?")));
  }

  void write(const fs::path& name, const std::string& text) {
    if (!written_.insert(output_ / name).second) return;
    fs::create_directories((output_ / name).parent_path());
    if (!(std::ofstream(output_ / name) << add_inferior_classes(text)).flush())
      fail("", "cannot write {}", name.string());
  }

  void copy(const fs::path& folder) {
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      if (file.extension() != ".m" || (for_matlab_ && file.stem() == "mustBeUnderlyingType"))
        continue;
      std::string text = read(file);
      for (const Table* table : {&function_table(), &gpumat::table()}) {
        for (const auto& [name, function] : table->functions()) {
          if (name != legal_name(name)) text = replaced(text, name, legal_name(name));
        }
      }
      write(file.lexically_relative(folder), text);
    }
  }

  void add_method(const char* folder, const std::string& name) {
    write(folder + name + ".m", forwarder(name, "gpulab_mex", name));
  }

  void add_to_octave_classes(const std::string& name, const std::string& text) {
    if (for_matlab_) return;
    write("@char/" + name + ".m", text);
    for (int type = 0; type <= int(DType::F64); ++type)
      write(fmt::format("@{}/{}.m", class_name(DType(type)), name), text);
  }

  // MATLAB sends zeros(..., 'gpuArray') to a static method, and zeros(..., 'like', g) to zerosLike.
  // GPUmat's zeros(..., A) needs an ordinary method, so the two kinds of class each have their own.
  void add_creator(const std::string& name) {
    add_method(kVariables, name);
    creators_ += "    " + replaced(forwarder(name, "gpulab_mex", name), "\n", "\n    ");
    creators_.resize(creators_.size() - 4);
    // Octave does not, so there a method looks at the last argument.
    add_to_octave_classes(name, replaced(read(source("creator.m.in")), "@NAME@", name));
    write(kArrays + name + "Like.m",
          fmt::format("function result = {0}Like(model, varargin)\n"
                      "result = gpulab_mex('{0}', varargin{{:}}, 'like', model);\nend\n",
                      name));
  }

  void add(const std::string& name, const Function& function, const char* folder) {
    using enum Function::Scope;
    if (name == "gpuArray" || name == "GPUsingle" || name == "GPUdouble") return;  // classes
    // A method cannot be both static and ordinary, and a:g and eps(g) need the latter.
    if (function.scope == Creator && name != "colon" && name != "eps") return add_creator(name);
    if (function.scope != Global || matlab_has(name)) add_method(folder, name);
    if (function.scope != Global || (for_matlab_ && matlab_has(name))) return;
    const char* callee = kParallelToolboxNames.contains(name) ? "gpulab_shared_name" : "gpulab_mex";
    write(legal_name(name) + ".m", forwarder(legal_name(name), callee, name, function.help));
  }

  void remove_stale_files() const {
    for (const fs::path& file : fs::recursive_directory_iterator(output_)) {
      if (file.extension() == ".m" && !written_.contains(file)) fs::remove(file);
    }
  }

  bool for_matlab_;
  fs::path project_, output_;
  std::set<fs::path> written_;
  std::string creators_;
};

}  // namespace
}  // namespace gpulab::mex

int main(int count, char** arguments) {
  try {
    if (count != 4) gpulab::fail("", "usage: generate octave|matlab PROJECT_FOLDER OUTPUT_FOLDER");
    gpulab::mex::Generator(arguments[1] == std::string_view("matlab"), arguments[2], arguments[3])
        .run();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

#include "system/loader.h"

#include <gnu/lib-names.h>
#include <sys/auxv.h>

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "system/bytes.h"
#include "system/shared_library.h"

namespace gpulab::sys {
namespace {

// Real programs stay far below these; they bound the work on a hostile file.
constexpr size_t kMostLibraries = 2048;
constexpr size_t kMostFolders = 256;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// $LIB is the end of the C library's directory: lib/x86_64-linux-gnu, lib64 or lib.
std::string get_lib_token() {
  const std::string directory = Path(SharedLibrary(LIBC_SO, 0).path()).parent_path();
  return directory.substr(directory.rfind("/lib") + 1);
}

std::vector<Path> folders_of(std::string_view list, const Path& origin) {
  static const std::string lib = get_lib_token();
  const std::pair<std::string, std::string> tokens[] = {
      {"ORIGIN", origin},
      {"LIB", lib},
      {"PLATFORM", reinterpret_cast<const char*>(getauxval(AT_PLATFORM))}};
  std::vector<Path> folders;
  for (auto folder : split(list, ':')) {
    for (const auto& [name, value] : tokens) {
      for (const std::string& token : {"${" + name + "}", '$' + name}) {
        const size_t at = folder.find(token);
        if (at != folder.npos) folder.replace(at, token.size(), value);
      }
    }
    if (folders.size() < kMostFolders) folders.emplace_back(folder.empty() ? "." : folder);
  }
  return folders;
}

std::multimap<std::string, Path> read_cache(const Path& root) {
  constexpr size_t kHeaderSize = 48;
  constexpr size_t kEntrySize = 24;
  std::multimap<std::string, Path> cache;
  try {
    const MappedFile file(root / "etc/ld.so.cache");
    // Before glibc 2.32 a table in an older format comes first.
    const size_t start = file.bytes().find("glibc-ld.so.cache1.1");
    const auto table = file.bytes().substr(std::min(start, file.bytes().size()));
    for (size_t i = 0, count = read_at<uint32_t>(table, 20); i < count; ++i) {
      const auto entry = slice(table, kHeaderSize + i * kEntrySize, kEntrySize);
      cache.emplace(string_at(table, read_at<uint32_t>(entry, 4)),
                    root / Path(string_at(table, read_at<uint32_t>(entry, 8))).relative_path());
    }
  } catch (const Error&) {
    // The loader, too, goes on without a cache that is absent or damaged.
  }
  return cache;
}

void add_matches(const std::vector<Path>& folders, const std::string& prefix,
                 std::vector<Path>& found) {
  for (const auto& folder : folders) {
    for (const auto& file : list_folder(folder)) {
      if (file.filename().string().starts_with(prefix) && present(file)) found.push_back(file);
    }
  }
}

std::vector<Path> without_repeats(std::vector<Path> files) {
  std::set<Path> seen;
  std::erase_if(files, [&](const Path& file) { return !seen.insert(real_path(file)).second; });
  return files;
}

Path origin_of(const LoadedObject& object) {
  // The kernel resolves the links to a program; the loader keeps the path of a library.
  return (object.elf.is_program ? real_path(object.path) : absolute(object.path)).parent_path();
}

}  // namespace

Loader::Loader(const Path& root)
    : root_(root),
      library_path_(folders_of(variable("LD_LIBRARY_PATH"), ".")),
      cache_(read_cache(root)) {
  utsname system{};
  uname(&system);
  const std::string multiarch = fmt::format("lib/{}-linux-gnu", +system.machine);
  for (const std::string& folder : {multiarch, std::string("lib64"), std::string("lib")}) {
    default_folders_.push_back(root / folder);
    default_folders_.push_back(root / "usr" / folder);
  }
}

std::vector<Path> Loader::find(const std::string& name, const std::vector<Path>& rpath,
                               const std::vector<Path>& runpath) const {
  std::vector<Path> files;
  const auto look_in = [&](const std::vector<Path>& folders) {
    for (const auto& folder : folders) files.push_back(folder / name);
  };
  if (name.find('/') != name.npos) {
    files.emplace_back(name);
  } else {
    look_in(rpath);
    look_in(library_path_);
    look_in(runpath);
    for (auto [at, end] = cache_.equal_range(name); at != end; ++at) files.push_back(at->second);
    look_in(default_folders_);
  }
  std::erase_if(files, [](const Path& file) { return !present(file); });
  return without_repeats(std::move(files));
}

std::vector<Path> Loader::on_path(const std::string& prefix) const {
  std::vector<Path> files;
  add_matches(library_path_, prefix, files);
  for (auto at = cache_.lower_bound(prefix); at != cache_.end() && at->first.starts_with(prefix);
       ++at) {
    if (present(at->second)) files.push_back(at->second);
  }
  return without_repeats(std::move(files));
}

std::vector<Path> Loader::nearby(const std::string& prefix, const Path& neighbour) const {
  const Path beside = real_path(neighbour).parent_path();
  std::vector<Path> folders = {beside};
  std::vector<Path> homes = {beside, beside.parent_path()};
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto home = variable(name); !home.empty()) homes.emplace_back(home);
  }
  add_matches({root_ / "usr/local", root_ / "opt"}, "cuda", homes);
  for (const auto& home : homes) folders.insert(folders.end(), {home / "lib64", home / "lib"});
  std::vector<Path> files;
  add_matches(folders, prefix, files);
  return files;
}

void Loader::load(const std::string& name, const LoadedObject& parent, LoadPlan& plan) const {
  const auto is_loaded = [&](const LoadedObject& object) {
    return object.name == name || object.elf.soname == name;
  };
  if (std::ranges::any_of(plan.objects, is_loaded) ||
      std::ranges::count(plan.missing, name, &MissingLibrary::name) > 0) {
    return;
  }
  // RPATH also serves the libraries' own needs. RUNPATH does not, and it turns RPATH off.
  const bool has_runpath = !parent.elf.runpath.empty();
  auto rpath = folders_of(has_runpath ? "" : parent.elf.rpath, origin_of(parent));
  rpath.insert(rpath.end(), parent.inherited_rpath.begin(), parent.inherited_rpath.end());
  rpath.resize(std::min(rpath.size(), kMostFolders));
  const auto files = find(name, has_runpath ? std::vector<Path>() : rpath,
                          folders_of(parent.elf.runpath, origin_of(parent)));

  MissingLibrary missing{name, parent.path, {}};
  for (auto file = files.begin(); file != files.end() && !missing.damaged; ++file) {
    missing.unusable_copy = *file;
    try {
      // The loader passes over another platform's library, and stops at a damaged one.
      const Platform platform = platform_of(MappedFile(*file).bytes());
      if (platform.bits != 0 && platform != host_platform()) continue;
      auto& object = plan.objects.emplace_back(*file, name);
      object.inherited_rpath = rpath;
      object.other_copies.assign(file + 1, files.end());
      return;
    } catch (const Error&) {
      missing.damaged = true;
    }
  }
  plan.missing.push_back(missing);
}

LoadPlan Loader::plan(const Path& file) const {
  LoadPlan plan;
  plan.objects.emplace_back(file, file.filename());
  auto preloads = variable("LD_PRELOAD");
  std::ranges::replace(preloads, ' ', ':');
  for (const auto& name : split(preloads, ':')) {
    if (!name.empty()) load(name, plan.objects.front(), plan);
  }
  plan.missing.clear();  // The loader only warns about a preload that it cannot find.
  for (size_t i = 0; i < plan.objects.size(); ++i) {
    for (const auto name : plan.objects[i].elf.needed) {
      if (plan.objects.size() + plan.missing.size() > kMostLibraries) damaged("too many libraries");
      load(std::string(name), plan.objects[i], plan);
    }
  }
  return plan;
}

}  // namespace gpulab::sys

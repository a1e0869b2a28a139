#include "system/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "system/bytes.h"

namespace gpulab::sys {
namespace {

constexpr size_t kMostListEntries = 4096;

struct Section {
  GElf_Shdr header{};
  Elf_Data* data = nullptr;
  std::string_view strings;
};

class Reader {
 public:
  Reader(std::string_view bytes, ElfFile& file) : bytes_(bytes), file_(file) {
    elf_version(EV_CURRENT);
    // libelf writes to the image only when asked to update it.
    elf_.reset(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
    if (!elf_ || !gelf_getehdr(elf_.get(), &header_)) damaged("no complete ELF header");
  }

  void read() {
    if (header_.e_shoff == 0) {
      fail("gpulab:badInput", "the file has no section headers, so it cannot be examined");
    }
    slice(bytes_, header_.e_shoff, uint64_t{header_.e_shnum} * header_.e_shentsize);
    size_t names_index = 0;
    if (elf_getshdrstrndx(elf_.get(), &names_index) != 0) damaged("no section names");
    const auto names = contents(names_index);

    std::map<unsigned, Elf_Scn*> by_type;
    bool has_interpreter = false;
    for (Elf_Scn* at = nullptr; (at = elf_nextscn(elf_.get(), at));) {
      GElf_Shdr section;
      if (!gelf_getshdr(at, &section)) damaged("a section header");
      by_type.emplace(section.sh_type, at);
      const auto name = string_at(names, section.sh_name);
      has_interpreter |= name == ".interp";
      const bool is_code = name == ".nv_fatbin" || name == "__nv_relfatbin";
      if (is_code && section.sh_type != SHT_NOBITS && file_.fatbin_sections.size() < 2) {
        file_.fatbin_sections.push_back(slice(bytes_, section.sh_offset, section.sh_size));
      }
    }
    read_dynamic(open(by_type[SHT_DYNAMIC]));
    read_needed_versions(open(by_type[SHT_GNU_verneed]));
    read_defined_versions(open(by_type[SHT_GNU_verdef]));
    read_symbols(open(by_type[SHT_DYNSYM]), open(by_type[SHT_GNU_versym]));
    file_.is_program = header_.e_type == ET_EXEC || (has_interpreter && file_.soname.empty());
  }

 private:
  std::string_view contents(size_t index) const {
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(elf_.get(), index), &section)) damaged("a section is missing");
    return slice(bytes_, section.sh_offset, section.sh_size);
  }

  Section open(Elf_Scn* handle) const {
    Section section;
    if (!handle) return section;
    gelf_getshdr(handle, &section.header);
    section.data = elf_getdata(handle, nullptr);
    if (!section.data) damaged("a section cannot be read");
    section.strings = contents(section.header.sh_link);
    return section;
  }

  void read_dynamic(const Section& section) {
    GElf_Dyn entry;
    for (size_t i = 0;
         i < kMostListEntries && gelf_getdyn(section.data, static_cast<int>(i), &entry); ++i) {
      const auto text = [&] { return string_at(section.strings, entry.d_un.d_val); };
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag == DT_NEEDED) file_.needed.push_back(text());
      if (entry.d_tag == DT_SONAME) file_.soname = text();
      if (entry.d_tag == DT_RPATH) file_.rpath = text();
      if (entry.d_tag == DT_RUNPATH) file_.runpath = text();
    }
  }

  // Calls visit(offset) for each record of a chain; visit gives the distance to the next, or 0.
  template <class Visit>
  void follow(const Section& section, uint64_t offset, Visit visit) {
    for (uint64_t step = 1; section.data && step != 0; offset += step) {
      if (offset >= section.data->d_size || offset % 4 != 0 || ++records_ > kMostListEntries) {
        damaged("symbol versions");
      }
      step = visit(static_cast<int>(offset));
    }
  }

  void read_needed_versions(const Section& section) {
    follow(section, 0, [&](int offset) {
      GElf_Verneed library;
      if (!gelf_getverneed(section.data, offset, &library)) damaged("symbol versions");
      follow(section, uint64_t{library.vn_aux} + offset, [&](int at) {
        GElf_Vernaux need;
        if (!gelf_getvernaux(section.data, at, &need)) damaged("symbol versions");
        const Symbol version{{},
                             string_at(section.strings, need.vna_name),
                             string_at(section.strings, library.vn_file)};
        versions_[need.vna_other] = version;
        if (!(need.vna_flags & VER_FLG_WEAK)) file_.needed_versions.push_back(version);
        return need.vna_next;
      });
      return library.vn_next;
    });
  }

  void read_defined_versions(const Section& section) {
    follow(section, 0, [&](int offset) {
      GElf_Verdef definition;
      GElf_Verdaux name;
      if (!gelf_getverdef(section.data, offset, &definition) || definition.vd_aux % 4 != 0 ||
          definition.vd_aux > section.data->d_size ||
          !gelf_getverdaux(section.data, offset + static_cast<int>(definition.vd_aux), &name)) {
        damaged("symbol versions");
      }
      const auto version = string_at(section.strings, name.vda_name);
      file_.defined_versions.push_back(version);
      if (!(definition.vd_flags & VER_FLG_BASE)) versions_[definition.vd_ndx].version = version;
      return definition.vd_next;
    });
  }

  void read_symbols(const Section& symbols, const Section& versions) {
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(symbols.data, i, &entry); ++i) {
      GElf_Versym index = 0;
      gelf_getversym(versions.data, i, &index);
      Symbol symbol = versions_[index & 0x7fff];
      symbol.name = string_at(symbols.strings, entry.st_name);
      const int binding = GELF_ST_BIND(entry.st_info);
      if (entry.st_shndx == SHN_UNDEF && binding == STB_GLOBAL) file_.imports.push_back(symbol);
      if (entry.st_shndx != SHN_UNDEF && binding != STB_LOCAL) file_.exports.push_back(symbol);
    }
    std::ranges::sort(file_.exports, {}, &Symbol::name);
  }

  std::string_view bytes_;
  ElfFile& file_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  GElf_Ehdr header_{};
  std::map<unsigned, Symbol> versions_;
  size_t records_ = 0;
};

}  // namespace

MappedFile::MappedFile(const Path& path) {
  // O_NONBLOCK, or opening a named pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail("gpulab:badInput", "cannot open it: {}", std::strerror(errno));
  struct stat status{};
  const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  size_ = status.st_size;
  void* start =
      regular && size_ > 0 ? mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0) : nullptr;
  close(descriptor);
  if (!regular) fail("gpulab:badInput", "it is not a regular file");
  if (start == MAP_FAILED) fail("gpulab:badInput", "it cannot be mapped into memory");
  if (start) mapping_.reset(start, [size = size_](void* at) { munmap(at, size); });
}

std::string Platform::text() const {
  static const std::map<int, const char*> names = {{EM_386, "x86"},     {EM_X86_64, "x86-64"},
                                                   {EM_ARM, "Arm"},     {EM_AARCH64, "AArch64"},
                                                   {EM_PPC64, "POWER"}, {EM_RISCV, "RISC-V"}};
  const auto name = names.find(machine);
  return fmt::format("{}-bit {}", bits,
                     name == names.end() ? fmt::format("machine type {}", machine) : name->second);
}

Platform platform_of(std::string_view bytes) {
  if (!bytes.starts_with(ELFMAG) || bytes.size() < 20) return {};
  const auto machine = read_at<uint16_t>(bytes, 18);
  return {bytes[EI_CLASS] == ELFCLASS64 ? 64 : 32,
          bytes[EI_DATA] == ELFDATA2MSB ? __builtin_bswap16(machine) : machine};
}

Platform host_platform() {
  static const Platform platform = platform_of(read_text("/proc/self/exe", 64));
  return platform;
}

ElfFile::ElfFile(std::string_view bytes) { Reader(bytes, *this).read(); }

bool ElfFile::defines(const Symbol& wanted) const {
  const auto first = std::ranges::lower_bound(exports, wanted.name, {}, &Symbol::name);
  const auto last = std::ranges::upper_bound(exports, wanted.name, {}, &Symbol::name);
  return std::any_of(first, last, [&](const Symbol& symbol) {
    return wanted.version.empty() || symbol.version.empty() || symbol.version == wanted.version;
  });
}

bool ElfFile::defines_version(std::string_view version) const {
  // The loader accepts a library that has no versions at all.
  return defined_versions.empty() || std::ranges::count(defined_versions, version) > 0;
}

}  // namespace gpulab::sys

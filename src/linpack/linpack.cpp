#include "linpack/linpack.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "backend/select.h"
#include "base/error.h"
#include "linpack/hpl_dat.h"
#include "linpack/report.h"
#include "linpack/slurm.h"
#include "system/output.h"
#include "system/printable.h"

namespace gpulab::linpack {
namespace {

// Thrown on every rank at once, after one of them has printed the reason.
struct Stop {
  Verdict verdict;
};

class Job {
 public:
  Job(const Request& request, World& world) : request_(request), world_(world) {}

  Verdict run() {
    read_plan();
    if (!request_.dry_run) {
      together([&] {
        require_connected_tasks();
        require_separate_output();
      });
    }
    if (!request_.dry_run || plan_.ns.empty() || plan_.nbs.empty()) {
      together([&] { device_ = open_device(world_); });
      machine_.emplace(world_, *device_);
    }
    together([&] { complete_plan(); });
    if (request_.dry_run) {
      if (leader()) list_runs();
      return Verdict::Passed;
    }
    together([&] { open_report(); });
    return solve_all();
  }

 private:
  bool leader() const { return world_.rank() == 0; }

  // Runs a step that needs no other rank. If it fails anywhere, all ranks stop, with one message.
  void together(const std::function<void()>& step) {
    std::string id;
    std::string message;
    try {
      step();
    } catch (const Error& error) {
      id = error.id();
      message = sys::describe_error(error);
    }
    const std::vector<std::string> ids = world_.all_gather(id);
    const auto first = std::ranges::find_if_not(ids, &std::string::empty);
    if (first == ids.end()) return;
    if (first - ids.begin() == world_.rank()) {
      const std::string who = leader() ? "" : fmt::format("rank {}: ", world_.rank());
      sys::print_message(who + message);
    }
    throw Stop{*first == kBadInput ? Verdict::BadInput : Verdict::Failed};
  }

  void read_plan() {
    if (!request_.file.empty()) {
      std::string text;
      together([&] { text = leader() ? read_input_file(request_.file) : ""; });
      text = world_.all_gather(text).front();
      together([&] { plan_ = parse_hpl_dat(text, request_.file); });
    }
    if (!request_.ns.empty()) plan_.ns = request_.ns;
    if (!request_.nbs.empty()) plan_.nbs = request_.nbs;
    if (!request_.grids.empty()) plan_.grids = request_.grids;
  }

  // Where a value came from, to start a message with.
  std::string source(bool from_option, int line) const {
    return from_option || request_.file.empty() ? ""
                                                : fmt::format("{}, line {}: ", request_.file, line);
  }

  void require_connected_tasks() const {
    if (world_.size() > 1 || request_.grids == std::vector<GridShape>{{1, 1}}) return;
    const SlurmTasks tasks = read_slurm_tasks();
    if (tasks.started_count > 1) {
      fail(kBadInput,
           "srun started {} tasks, but MPI does not connect them. Use srun --mpi=pmix or mpirun; "
           "or, for a separate run in each task, --grid 1x1",
           tasks.started_count);
    }
    if (tasks.allocated_count > 1) {
      sys::print_message(
          fmt::format("the Slurm job has {} tasks, but this run has 1 rank; srun --mpi=pmix or "
                      "mpirun starts all of them",
                      tasks.allocated_count));
    }
  }

  void require_separate_output() const {
    if (leader() && plan_.output == Plan::Output::File &&
        sys::is_same_file(plan_.output_file, request_.file)) {
      fail(kBadInput, "{}the output file {} is this input file; name another, or write 6 on line 4",
           source(false, 3), plan_.output_file);
    }
  }

  void complete_plan() {
    const Precision precision = request_.precision;
    taper_ = plan_.nbs.empty();
    // In one row, no panel has to be gathered and no rows travel.
    if (plan_.grids.empty()) plan_.grids = {{1, world_.size()}};
    const GridShape smallest = std::ranges::min(plan_.grids, {}, &GridShape::ranks);
    const int64_t widest = taper_ ? 0 : std::ranges::max(plan_.nbs);
    if (plan_.ns.empty()) plan_.ns = {machine_->default_n(smallest, widest, precision)};
    if (taper_) plan_.nbs = {0};
    runs_ = plan_.runs();
    if (!request_.dry_run) {
      for (const Run& run : runs_) require_room(run);
    }
    if (!taper_) return;
    plan_.nbs.clear();
    for (Run& run : runs_) {
      run.nb = machine_->default_nb(run.grid, run.n, precision);
      if (std::ranges::count(plan_.nbs, run.nb) == 0) plan_.nbs.push_back(run.nb);
    }
  }

  void require_room(const Run& run) const {
    const auto [p, q] = run.grid;
    if (run.grid.ranks() > world_.size()) {
      fail(kBadInput,
           "{0}a {1} x {2} grid needs {3} ranks, and this job has {4}; start it with "
           "mpirun -np {3}, or choose a smaller grid with --grid",
           source(!request_.grids.empty(), kLineOfPs), p, q, run.grid.ranks(), world_.size());
    }
    const int64_t largest = machine_->largest_n(run.grid, run.nb, request_.precision);
    if (run.n > largest) {
      fail(kBadInput,
           "{}N = {} does not fit in the free memory of {} on a {} x {} grid; the "
           "largest N that does is {}",
           source(!request_.ns.empty(), kLineOfNs), run.n, machine_->devices().front(), p, q,
           largest);
    }
  }

  void list_runs() const {
    if (request_.json) return fmt::print("{}", json_report(plan_, runs_, {}, nullptr, {}));
    constexpr const char* kRow = "{:<10}{:>10} {:>5} {:>5} {:>5}\n";
    fmt::print(kRow, "T/V", "N", "NB", "P", "Q");
    for (const Run& run : runs_)
      fmt::print(kRow, run.variant, run.n, run.nb, run.grid.p, run.grid.q);
    fmt::print("Runs: {}. Residual threshold: {}.\n", runs_.size(), plan_.threshold);
  }

  void open_report() {
    solver_.emplace(*device_);
    if (!leader()) return;
    if (const std::string notice = no_gpu_notice(*device_); !notice.empty()) {
      fmt::print(stderr, "{}\n", notice);
    }
    std::FILE* out = plan_.output == Plan::Output::Stderr ? stderr
                     : request_.json                      ? nullptr
                                                          : stdout;
    if (plan_.output == Plan::Output::File) {
      out = std::fopen(plan_.output_file.c_str(), "w");
      if (!out) {
        fail(kBadInput, "{}cannot write {}: {}", source(false, 3), plan_.output_file,
             std::strerror(errno));
      }
      file_.reset(out, [](std::FILE* file) { std::fclose(file); });
      sys::print_message("the report goes to " + sys::printable(plan_.output_file));
    }
    if (out) report_.emplace(out, plan_, *machine_, request_.precision);
  }

  // CUDA loads each kernel at its first use, which would double a short run's time.
  void warm_up(Party& party, Problem problem) {
    constexpr int64_t kLongRun = 20000;
    if (problem.n > kLongRun) problem.n = kLongRun / 2;
    solve(*solver_, party, problem, {request_.precision, taper_, false, {}});
    device_->trim();
  }

  Outcome solve_one(Party& party, const Run& run) {
    Method method = {request_.precision, taper_, plan_.checked(), {}};
    // Following the device costs time that only a long run does not notice.
    const bool shown =
        leader() && isatty(STDERR_FILENO) && run.n > (machine_->has_gpu() ? 30000 : 3000);
    if (shown) {
      method.progress = [&](double done) {
        fmt::print(stderr, "\rN = {}: {:.0f}% factored", run.n, 100 * done);
      };
    }
    const Outcome outcome = solve(*solver_, party, run, method);
    if (shown) fmt::print(stderr, "\r{:40}\r", "");
    return outcome;
  }

  Verdict solve_all() {
    std::vector<Outcome> outcomes;
    std::unique_ptr<Party> party;
    const Problem* previous = nullptr;
    bool passed = true;
    for (const Run& run : runs_) {
      if (!previous || previous->grid != run.grid) {
        party.reset();
        party = world_.form(run.grid, plan_.column_major, device_->info().is_gpu);
      }
      if (party && (!previous || *previous != run)) {
        device_->trim();
        if (machine_->has_gpu()) warm_up(*party, run);
      }
      previous = &run;
      if (!party) continue;
      const Outcome& outcome = outcomes.emplace_back(solve_one(*party, run));
      passed &= !plan_.checked() || outcome.passed(plan_.threshold);
      if (report_) report_->add(run, outcome);
    }
    if (report_) report_->finish();
    if (file_) sys::flush_stream(file_.get(), plan_.output_file);
    if (leader() && request_.json) {
      fmt::print("{}", json_report(plan_, runs_, outcomes, &*machine_, request_.precision));
    }
    return passed ? Verdict::Passed : Verdict::Failed;
  }

  const Request& request_;
  World& world_;
  Plan plan_;
  bool taper_ = false;
  std::vector<Run> runs_;
  std::shared_ptr<Device> device_;
  std::optional<dense::Solver> solver_;
  std::optional<Machine> machine_;
  std::shared_ptr<std::FILE> file_;
  std::optional<Report> report_;
};

}  // namespace

Verdict run(const Request& request) {
  const std::unique_ptr<World> world = join_world();
  Verdict verdict = Verdict::Failed;
  try {
    const Verdict job_verdict = Job(request, *world).run();
    // The launcher kills all ranks once one has left with a failure.
    sys::flush_standard_output();
    verdict = job_verdict;
  } catch (const Stop& stop) {
    verdict = stop.verdict;
  } catch (const std::exception& error) {
    const std::string who = world->size() == 1 ? "" : fmt::format("rank {}: ", world->rank());
    sys::print_message(who + sys::describe_error(error));
    world->abort(1);
  }
  std::clearerr(stdout);  // any failed write has been reported
  return verdict;
}

}  // namespace gpulab::linpack

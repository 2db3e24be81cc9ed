#include "tuner/workers/cluster.hpp"

#include <list>
#include <set>
#include <thread>

#ifdef TILEWRIGHT_MPI
#include <mpi.h>
#endif

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/host.hpp"
#include "support/text.hpp"
#include "tuner/run/progress.hpp"

namespace tilewright::tuner {
namespace {

/// How many processes the launcher says that it started. A batch script's own commands have no
/// step.
int64_t ranks_launched() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto count = support::parse_integer(support::environment(name))) return *count;
  }
  return 1;
}

/// Unless it is told how to bind, mpirun may leave a rank, and so all its workers, a single core.
void undo_default_binding() {
  const auto is_set = [](const char* name) { return !support::environment(name).empty(); };
  if (!is_set("OMPI_COMM_WORLD_SIZE")) return;
  // Open MPI 5 does not tell a rank whether the user chose its binding, so that always holds.
  if (is_set("PRTE_LAUNCHED")) {
    if (support::environment("OMPI_COMM_WORLD_RANK") == "0" && support::is_held_to_few_cores())
      say("mpirun has bound this rank to few cores. With '--bind-to none' it compiles on more.");
    return;
  }
  const std::string mapping = support::environment("OMPI_MCA_rmaps_base_mapping_policy");
  if (!is_set("OMPI_MCA_hwloc_base_binding_policy") && !is_set("OMPI_MCA_hwloc_base_cpu_list") &&
      support::lower_case(mapping).find("pe=") == std::string::npos)
    support::use_all_cores();
}

#ifdef TILEWRIGHT_MPI

/// An empty message is a farewell.
class MpiCluster final : public Cluster {
 public:
  MpiCluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_info_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_info_.ranks);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_info_.rank, MPI_INFO_NULL,
                        &host);
    MPI_Comm_rank(host, &rank_info_.rank_on_host);
    MPI_Comm_size(host, &rank_info_.ranks_on_host);
    MPI_Allreduce(&rank_info_.rank, &rank_info_.host, 1, MPI_INT, MPI_MIN, host);
    MPI_Comm_free(&host);
  }

  // A long message is not sent until it is received, so both ends read on to the farewell.
  ~MpiCluster() override {
    const int first = rank_info_.rank == 0 ? 1 : 0;
    const int end = rank_info_.rank == 0 ? rank_info_.ranks : 1;
    for (int rank = first; rank < end; ++rank) send(rank, "");
    for (int rank = first; rank < end; ++rank) {
      while (!has_left(rank)) {
        if (!receive(rank)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
    for (Outgoing& each : outgoing_) MPI_Wait(&each.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  const RankInfo& rank_info() const override { return rank_info_; }

  void send(int rank, std::string text) override {
    outgoing_.push_back({std::move(text)});
    Outgoing& last = outgoing_.back();
    MPI_Isend(last.text.data(), static_cast<int>(last.text.size()), MPI_CHAR, rank, 0,
              MPI_COMM_WORLD, &last.request);
  }

  std::optional<std::string> receive(int rank) override {
    outgoing_.remove_if([](Outgoing& each) {
      int is_sent = 0;
      MPI_Test(&each.request, &is_sent, MPI_STATUS_IGNORE);
      return is_sent != 0;
    });
    int has_come = 0;
    MPI_Status status;
    // The first probe may only make the library look for news.
    for (int attempt = 0; attempt < 2 && has_come == 0; ++attempt)
      MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &has_come, &status);
    if (has_come == 0) return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    std::string text(length, '\0');
    MPI_Recv(text.data(), length, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (length > 0) return text;
    departed_.insert(rank);
    return std::nullopt;
  }

  bool has_left(int rank) const override { return departed_.contains(rank); }

 private:
  struct Outgoing {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  RankInfo rank_info_;
  std::list<Outgoing> outgoing_;
  std::set<int> departed_;
};

std::unique_ptr<Cluster> connect(int64_t ranks) {
  auto cluster = std::make_unique<MpiCluster>();
  if (cluster->rank_info().ranks > 1) return cluster;
  throw Error(
      fmt::format("{} ranks were started, but MPI does not connect them; try "
                  "'srun --mpi=pmix', or give --no-mpi to let each tune alone",
                  ranks));
}

#else

std::unique_ptr<Cluster> connect(int64_t ranks) {
  say(fmt::format("This tune was built without MPI, so each of the {} ranks tunes alone.", ranks));
  return nullptr;
}

#endif

}  // namespace

std::unique_ptr<Cluster> join_cluster() {
  undo_default_binding();
  const int64_t ranks = ranks_launched();
  return ranks > 1 ? connect(ranks) : nullptr;
}

}  // namespace tilewright::tuner

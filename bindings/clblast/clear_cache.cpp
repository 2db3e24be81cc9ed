// ClearCache, which empties CLBlast's caches as well as ours.
#include "original.hpp"
#include "queues.hpp"
#include "status.hpp"

clblast::StatusCode clblast::ClearCache() {
  const StatusCode ours = tilewright::blas::guarded(tilewright::blas::forget_queues);
  return ours == StatusCode::kSuccess ? tilewright::blas::clear_cache_of_clblast() : ours;
}

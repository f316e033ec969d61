#include "system/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <melon/status.hpp>
#include <mutex>
#include <new>

#include "system/files.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr std::align_val_t alignment{64};
constexpr size_t huge_page_bytes = size_t{2} << 20U;
constexpr size_t min_mapped_bytes = 2 * huge_page_bytes;

size_t round_up_to_huge_pages(size_t bytes) {
  return (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
}

size_t get_page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t apply_cgroup_limit(size_t limit) {
  std::ifstream cgroup_file("/proc/self/cgroup");
  for (std::string line; std::getline(cgroup_file, line);) {
    if (!line.starts_with("0::/")) continue;
    fs::path cgroup_directory = "/sys/fs/cgroup";
    for (const fs::path& component : fs::path(".") / line.substr(4)) {
      cgroup_directory /= component;
      if (size_t max_bytes = 0; std::ifstream(cgroup_directory / "memory.max") >> max_bytes)
        limit = std::min(limit, max_bytes);
    }
  }
  return limit;
}

// Excludes file-backed pages, because the kernel can reclaim them.
size_t get_resident_bytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  size_t file_backed_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages >> file_backed_pages;
  return (resident_pages - file_backed_pages) * get_page_size();
}

// A pool of the most recently freed mappings. The tables of consecutive splits have similar sizes,
// and reusing a mapping avoids the cost of the kernel zeroing new pages.
class MappedRegionPool {
 public:
  // Returns a pooled region of about `bytes`. If there is none, unmaps all pooled regions before
  // mapping a new one, so that the pool never increases peak memory.
  void* acquire_region(size_t bytes) {
    void* memory = take_pooled_region(bytes);
    if (memory != nullptr) return memory;
    unmap_all_regions();
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void return_region(void* memory, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::ranges::rotate(regions_, regions_.end() - 1);
    regions_.front() = Region(memory, UnmapDeleter{bytes});
  }

  void unmap_all_regions() {
    const std::scoped_lock lock(mutex_);
    regions_ = {};
  }

 private:
  struct UnmapDeleter {
    size_t bytes;
    void operator()(void* memory) const { munmap(memory, bytes); }
  };
  using Region = std::unique_ptr<void, UnmapDeleter>;

  void* take_pooled_region(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (Region& region : regions_) {
      const size_t size = region.get_deleter().bytes;
      if (!region || size < bytes || size > bytes + bytes / 8) continue;
      if (size > bytes) munmap(static_cast<char*>(region.get()) + bytes, size - bytes);
      return region.release();
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::array<Region, 8> regions_{};
};

// The pool is never destroyed, because a static table may outlive any other static object.
MappedRegionPool& get_region_pool() {
  static auto& pool = *new MappedRegionPool;
  return pool;
}

}  // namespace

size_t get_memory_limit() {
  static const size_t limit = [] {
    size_t bytes =
        apply_cgroup_limit(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * get_page_size());
    for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit resource_limit{}; getrlimit(resource, &resource_limit) == 0)
        bytes = std::min<size_t>(bytes, resource_limit.rlim_cur);
    }
    return bytes;
  }();
  return limit;
}

void check_memory(double bytes, std::string_view description) {
  constexpr double min_checked_bytes = 32e6;
  if (bytes < min_checked_bytes) return;
  const auto get_available_bytes = [] {
    return static_cast<double>(get_memory_limit() -
                               std::min(get_memory_limit(), get_resident_bytes()));
  };
  if (bytes <= get_available_bytes()) return;
  get_region_pool().unmap_all_regions();
  if (const double available_bytes = get_available_bytes(); bytes > available_bytes) {
    throw Error(
        format_text("{} would need {} of memory, but only {} is available; reduce its size or "
                    "raise the memory limit",
                    description, format_byte_size(bytes), format_byte_size(available_bytes)),
        MELON_MEMORY_REFUSED);
  }
}

Buffer::Buffer(size_t bytes) : size_(bytes) {
  if (bytes < min_mapped_bytes) {
    memory_ = {::operator new(bytes, alignment), Deleter{bytes}};
    return;
  }
  memory_ = {get_region_pool().acquire_region(round_up_to_huge_pages(bytes)), Deleter{bytes}};
}

void Buffer::shrink(size_t bytes) {
  const size_t retained_bytes = round_up_to_huge_pages(bytes);
  if (size_ >= min_mapped_bytes && retained_bytes < size_) {
    madvise(get_data<char>() + retained_bytes, round_up_to_huge_pages(size_) - retained_bytes,
            MADV_DONTNEED);
  }
  size_ = std::min(size_, bytes);
}

void advise_huge_pages(void* memory, size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
}

void Buffer::Deleter::operator()(void* memory) const {
  if (bytes < min_mapped_bytes) {
    ::operator delete(memory, alignment);
  } else {
    get_region_pool().return_region(memory, round_up_to_huge_pages(bytes));
  }
}

}  // namespace melon::core

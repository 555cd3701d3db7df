// An allocator for CPU tensors that makes two mistakes show every time, and not by luck. A write
// outside a tensor lands in a guard zone, and an element that is never written is NaN.

#include <c10/core/CPUAllocator.h>

#include <cstdint>
#include <cstring>
#include <mutex>
#include <new>
#include <string>
#include <unordered_map>
#include <utility>

namespace {

constexpr int64_t kZone = 16384;
constexpr std::align_val_t kAlignment{64};

class GuardedAllocator final : public c10::Allocator {
 public:
  // Never destroyed: tensors may outlive this library's statics.
  static GuardedAllocator& instance() {
    static auto* allocator = new GuardedAllocator;
    return *allocator;
  }

  c10::DataPtr allocate(size_t bytes) override {
    char* data = static_cast<char*>(::operator new(bytes + 2 * kZone, kAlignment)) + kZone;
    const std::scoped_lock lock(mutex_);
    // The pattern varies, or copying one tensor's zone over another's would leave no trace.
    const Block block{static_cast<int64_t>(bytes), static_cast<char>('A' + count_++ % 61)};
    std::memset(data - kZone, block.pattern, bytes + 2 * kZone);
    std::memset(data, 0xFF, bytes);
    blocks_.emplace(data, block);
    return {data, data, release, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  // What has been written outside a tensor since the last call, or nothing.
  std::string take_damage() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [data, block] : blocks_) inspect(data, block);
    return std::exchange(damage_, "");
  }

 private:
  struct Block {
    int64_t bytes;
    char pattern;
  };

  static void release(void* pointer) {
    if (!pointer) return;
    GuardedAllocator& self = instance();
    char* data = static_cast<char*>(pointer);
    const std::scoped_lock lock(self.mutex_);
    self.inspect(data, self.blocks_.extract(data).mapped());
    ::operator delete(data - kZone, kAlignment);
  }

  void inspect(char* data, Block block) {
    for (char* zone : {data - kZone, data + block.bytes}) {
      if (zone[0] == block.pattern && std::memcmp(zone, zone + 1, kZone - 1) == 0) continue;
      damage_ = std::string("a write ") + (zone < data ? "before the start" : "past the end") +
                " of a tensor of " + std::to_string(block.bytes) + " bytes";
      std::memset(zone, block.pattern, kZone);
    }
  }

  std::mutex mutex_;
  std::unordered_map<char*, Block> blocks_;
  uint64_t count_ = 0;
  std::string damage_;
};

}  // namespace

extern "C" C10_EXPORT void install() {
  c10::SetCPUAllocator(&GuardedAllocator::instance(), /*priority=*/255);
}

extern "C" C10_EXPORT const char* take_damage() {
  static std::string damage;
  damage = GuardedAllocator::instance().take_damage();
  return damage.c_str();
}

// A map of bounded size.
#pragma once

#include <list>
#include <unordered_map>

namespace tilewright::support {

/// Past its capacity, forgets the entries that were used longest ago.
template <class Key, class Value, class Hash = std::hash<Key>>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}
  LruCache(const LruCache&) = delete;
  LruCache& operator=(const LruCache&) = delete;

  /// Null if the key is absent.
  Value* find(const Key& key) {
    const auto found = slots_.find(key);
    if (found == slots_.end()) return nullptr;
    by_age_.splice(by_age_.end(), by_age_, found->second.age);
    return &found->second.value;
  }

  /// The key must be absent. The entry counts as `weight` of them.
  Value& insert(Key key, Value value, size_t weight = 1) {
    while (!slots_.empty() && weight_ + weight > capacity_) {
      const auto oldest = slots_.find(*by_age_.front());
      weight_ -= oldest->second.weight;
      slots_.erase(oldest);
      by_age_.pop_front();
    }
    auto& [stored_key, slot] =
        *slots_.emplace(std::move(key), Slot{std::move(value), weight, {}}).first;
    slot.age = by_age_.insert(by_age_.end(), &stored_key);
    weight_ += weight;
    return slot.value;
  }

  bool empty() const { return slots_.empty(); }
  size_t size() const { return slots_.size(); }

  void clear() {
    slots_.clear();
    by_age_.clear();
    weight_ = 0;
  }

 private:
  struct Slot {
    Value value;
    size_t weight;
    typename std::list<const Key*>::iterator age;
  };

  size_t capacity_;
  size_t weight_ = 0;
  std::unordered_map<Key, Slot, Hash> slots_;
  std::list<const Key*> by_age_;
};

}  // namespace tilewright::support

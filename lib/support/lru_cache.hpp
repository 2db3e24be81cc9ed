// A map of bounded size.
#pragma once

#include <list>
#include <unordered_map>

namespace tilewright::support {

/// Past its capacity, forgets the entry that was used longest ago.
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

  /// The key must be absent.
  Value& insert(Key key, Value value) {
    if (slots_.size() >= capacity_) {
      slots_.erase(slots_.find(*by_age_.front()));
      by_age_.pop_front();
    }
    auto& [stored_key, slot] = *slots_.emplace(std::move(key), Slot{std::move(value), {}}).first;
    slot.age = by_age_.insert(by_age_.end(), &stored_key);
    return slot.value;
  }

  bool empty() const { return slots_.empty(); }
  size_t size() const { return slots_.size(); }

  void clear() {
    slots_.clear();
    by_age_.clear();
  }

 private:
  struct Slot {
    Value value;
    typename std::list<const Key*>::iterator age;
  };

  size_t capacity_;
  std::unordered_map<Key, Slot, Hash> slots_;
  std::list<const Key*> by_age_;
};

}  // namespace tilewright::support

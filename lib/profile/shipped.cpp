#include "profile/shipped.hpp"

#include <map>
#include <mutex>

#include <fmt/format.h>

#include "profile/reader.hpp"
#include "support/embedded.hpp"

namespace tilewright::profile {
namespace {

/// The text of each object in the one list that a profile has at its top. None if the text has
/// comments or another such list, and must be read whole.
std::vector<std::string_view> find_entries(std::string_view text) {
  std::vector<std::string_view> entries;
  int depth = 0;
  int lists = 0;
  bool in_list = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      if (++depth == 2) lists += (in_list = c == '[') ? 1 : 0;
      if (depth == 3) start = at;
    } else if (c == '}' || c == ']') {
      if (depth-- == 3 && in_list) entries.push_back(text.substr(start, at + 1 - start));
    }
    if (c == '/' || lists > 1) return {};
  }
  return entries;
}

bool mentions(std::string_view text, std::string_view name) {
  return name.empty() || text.find(fmt::format("\"{}\"", name)) != std::string_view::npos;
}

class ShippedFile {
 public:
  explicit ShippedFile(const support::EmbeddedFile& file)
      : source_(fmt::format("shipped {}", file.path)),
        text_(file.text),
        entries_(find_entries(text_)),
        device_(read({}).device) {}

  const core::DeviceIdentity& device() const { return device_; }

  std::shared_ptr<const Profile> part(std::string_view template_name, std::string_view dtype) {
    auto& part = parts_[entries_.empty() ? "" : fmt::format("{} {}", template_name, dtype)];
    if (part) return part;
    std::vector<std::string_view> wanted = entries_;
    std::erase_if(wanted, [&](std::string_view entry) {
      return !mentions(entry, template_name) || !mentions(entry, dtype);
    });
    return part = std::make_shared<Profile>(read(wanted));
  }

 private:
  /// The file with these entries alone.
  Profile read(const std::vector<std::string_view>& wanted) const {
    if (entries_.empty()) return parse_profile(text_, source_);
    const std::string_view before(text_.begin(), entries_.front().begin());
    const std::string_view after(entries_.back().end(), text_.end());
    return parse_profile(fmt::format("{}{}{}", before, fmt::join(wanted, ","), after), source_);
  }

  std::string source_;
  std::string_view text_;
  std::vector<std::string_view> entries_;
  core::DeviceIdentity device_;
  std::map<std::string, std::shared_ptr<const Profile>> parts_;
};

}  // namespace

Profiles shipped_for(const core::DeviceIdentity& device, std::string_view template_name,
                     std::string_view dtype) {
  static std::mutex mutex;
  // Never destroyed: a static object may compute while the process exits.
  static auto& files = *[] {
    const std::vector<support::EmbeddedFile> embedded = support::shipped_profiles();
    return new std::vector<ShippedFile>(embedded.begin(), embedded.end());
  }();
  const std::lock_guard lock(mutex);
  Profiles profiles;
  for (ShippedFile& file : files) {
    if (file.device().vendor == device.vendor && file.device().architecture == device.architecture)
      profiles.push_back(file.part(template_name, dtype));
  }
  return profiles;
}

}  // namespace tilewright::profile

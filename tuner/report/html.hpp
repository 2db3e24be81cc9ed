// The pieces that the page is drawn with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/run/entry_tuning.hpp"

namespace tilewright::tuner::html {

/// Any text, as HTML that shows it; for elements and quoted attributes.
std::string escape(std::string_view text);

/// `headings` and `rows` are HTML: cells, and rows of cells.
std::string table(const std::string& headings, const std::string& rows);

/// A track with two bars, whose lengths are shares from 0 to 1.
std::string bars(double before, double after);

/// The gain over an entry's time, as SVG.
std::string progress_chart(const std::vector<Improvement>& improvements, double seconds);

}  // namespace tilewright::tuner::html

// The user's wish to stop.
#pragma once

namespace tilewright::support {

/// From now on Ctrl-C, a scheduler's signals, and a closed terminal or pipe do not end the process.
/// They make `is_interrupted` hold.
void catch_interrupts();
bool is_interrupted();
void forget_interrupt();
/// A write to a closed pipe then only fails.
void ignore_closed_pipes();

}  // namespace tilewright::support

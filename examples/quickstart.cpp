// Arrays, fused expressions, a product, and a statement that is enqueued by hand.
#include <iostream>
#include <vector>

#include <tilewright/tilewright.hpp>

namespace tw = tilewright;

int main() try {
  std::cout << "device: " << tw::default_device().name() << "\n";

  tw::Array a = tw::array(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  tw::Array b = tw::array(std::vector<float>{10, 20, 30});

  tw::Array c = tw::clamp(a + b, 0, 30);  // One kernel; b is broadcast over the rows.
  c += 2 * a;                             // In place.
  std::cout << "c =\n" << c << "\n";

  tw::Array gram = tw::dot(c, c.T());  // The transpose is a view.
  for (const tw::StepInfo& step : tw::explain(gram)) {
    std::cout << step.template_name << ": " << tw::to_string(step.candidate) << "\n";
  }
  std::cout << "gram =";
  for (float value : gram.to_vector<float>()) std::cout << " " << value;
  std::cout << "\n";

  // A statement does nothing until it is enqueued, and gives an event for each kernel.
  auto [result, events] = tw::enqueue(tw::assign(c, a * b));
  for (const tw::Event& event : events) event.wait();
  std::cout << "a * b =\n" << result << "\n";
} catch (const tw::Error& error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}

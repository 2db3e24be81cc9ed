#include "templates/builtin.hpp"
#include "tuner/cli/run.hpp"

int main(int argc, char** argv) {
  return tilewright::tuner::run(argc, argv, tilewright::kernels::builtin_templates());
}

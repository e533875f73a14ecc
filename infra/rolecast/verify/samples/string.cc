#include <string>

__attribute__((noinline)) void stop_here(const char*) { __asm__ volatile("" ::: "memory"); }

int main() {
  std::string text = "a text too long to be stored inline";
  stop_here(text.c_str());
  return text.empty();
}

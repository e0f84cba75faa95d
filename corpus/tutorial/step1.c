/* The legacy program still runs everything, and calls this in place of its own routine. */
#include "lamp.h"

uint8_t next_random(void) {
  seed = (seed >> 1) ^ (seed & 1 ? 0xb400 : 0);
  return (uint8_t)seed;
}

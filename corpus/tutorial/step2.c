/* C owns reset and the main loop, and calls three legacy routines. */
#include <avr/io.h>

#include "lamp.h"

static uint8_t next_random(void) {
  static uint16_t seed = 0xace1;
  seed = (seed >> 1) ^ (seed & 1 ? 0xb400 : 0);
  return (uint8_t)seed;
}

int main(void) {
  setup();
  for (;;) {
    wait_step();
    PORTB = shade(next_random());
  }
}

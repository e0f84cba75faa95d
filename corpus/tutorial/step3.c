/* Only the timer's handler, its counter and the table are still legacy code. */
#include <avr/interrupt.h>

#include "lamp.h"

static uint8_t next_random(void) {
  static uint16_t seed = 0xace1;
  seed = (seed >> 1) ^ (seed & 1 ? 0xb400 : 0);
  return (uint8_t)seed;
}

int main(void) {
  DDRB = 0xff;
#ifdef TCCR0B
  TCCR0B = 1 << CS01;
  TIMSK0 = 1 << TOIE0;
#else
  TCCR0 = 1 << CS01;
  TIMSK = 1 << TOIE0;
#endif
  sei();
  for (;;) {
    while (ticks < TICKS_PER_STEP) {
    }
    ticks = 0;
    PORTB = pgm_read_byte(&curve[next_random() & 7]) * 224U >> 8;
  }
}

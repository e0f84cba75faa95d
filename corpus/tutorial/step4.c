/* All of it in C. */
#include <avr/interrupt.h>
#include <avr/pgmspace.h>

enum { TICKS_PER_STEP = 4 };
static const uint8_t curve[8] PROGMEM = {40, 72, 104, 136, 168, 200, 232, 255};
static volatile uint8_t ticks;

ISR(TIMER0_OVF_vect) { ++ticks; }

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

#include <avr/io.h>

#include "scale.h"

int main(void) {
  DDRB = 0xFF;
  for (;;) PORTB = scale(PIND);
}

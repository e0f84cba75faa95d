CC = avr-gcc
TARGET_ARCH = -mmcu=atmega328p

AVRASM2GAS_SOURCES = ../firmware/legacy/scale.asm
AVRASM2GAS_FLAGS = --export 'uint8_t scale(uint8_t sample @ r16) @ r17'
include avrasm2gas.mk

build/firmware.elf: build/main.o $(AVRASM2GAS_OBJECTS)
	$(CC) $(TARGET_ARCH) $(AVRASM2GAS_LDFLAGS) $^ -o $@

build/main.o: ../firmware/main.c $(AVRASM2GAS_GENERATED)
	$(CC) $(TARGET_ARCH) -Os $(AVRASM2GAS_CFLAGS) -c $< -o $@

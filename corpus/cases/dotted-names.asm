; A symbol may hold dots, also where one of its parts is a #define or an alias.
#define size 4
.def temp = r16
.equ packet.size = 7
.set packet.temp.first = 2
.equ plain.name = 3
#define port.led 5
 ldi temp, packet.size + size
.dw packet.temp.first, plain.name, port.led

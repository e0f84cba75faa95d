#pragma overlap warning
#pragma once                    ; expect: unknown-pragma

#define VALUE .dw
#define END .endif
        VALUE 1
        END                     ; expect: untranslatable

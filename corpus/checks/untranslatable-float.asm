earlier:
        .dw int(1.1 * earlier)
        .dw int(1.1 * later)    ; expect: untranslatable
later:

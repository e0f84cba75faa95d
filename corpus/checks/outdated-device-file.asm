.include "m48def.inc"
        .dw OC0Aaddr
        .dw OC0Baddr            ; expect: outdated-device-file

; run: translate --config bad-project.toml
; expect: bad-project
        nop

# Shared by the tests of stored reports: `load reports`, after `load common`.

HOSTILE=$'=1+1,"<script>alert(1)</script>" | `x` & \e[2J\nsecond line'

# made_up [OPTION...]: prints a report whose timings are known.
made_up() {
    "$PYTHON" "$ROOT/tests/cli/made_up_report.py" "$@"
}

# slowed FACTOR FILE: prints the report with every time multiplied.
slowed() {
    jq --argjson by "$1" '.results[] |= ((.seconds, .seconds_low, .seconds_high, .samples[]) *= $by
                                         | (.gflops, .efficiency) /= $by)' "$2"
}

# hostile FILE: prints the report with markup, control characters and a stray byte in its names.
hostile() {
    jq --arg text "$HOSTILE STRAY" '(.run.label, .machine.cpu, .results[].name) = $text
                                    | .results[].variant |= $text + .' "$1" |
        LC_ALL=C sed 's/STRAY/\xff/g'
}

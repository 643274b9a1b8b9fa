#!/usr/bin/env bash
# Fails, and names them, if folders or files include each other in a circle. A file and its header
# count as one.
set -euo pipefail
cd "$(dirname "$0")/.."

includes() {
    grep -rE --include='*.[ch]' '^#include "(cli|harness|variants)/' cli harness variants |
        sed -E 's/:#include "/ /; s/".*//'
}

includes | sed -E 's/\.[ch]\b//g' | tsort >/dev/null
includes | sed -E 's#((harness|variants)/[^/ ]+|cli)[^ ]*#\1#g' | tsort >/dev/null

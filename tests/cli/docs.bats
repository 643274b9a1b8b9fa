# The commands that the docs mark as quick, with "```sh quick", run as they are shown.
load common

# bats test_tags=large
@test "the docs' quick commands succeed" {
    mkdir bin
    ln -s "$TBENCH" bin/tbench
    local page pages=0
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        # shellcheck disable=SC2016 # these backquotes are Markdown's
        sed -n '/^```sh quick$/,/^```$/{/^```/!p}' "$page" >commands
        [[ -s commands ]] || continue
        echo "$page"
        mkdir "$((pages += 1))" && ln -s "$ROOT/examples" "$pages"
        (cd "$pages" && PATH=$PWD/../bin:$PATH bash -euo pipefail ../commands >printed && [[ -s printed ]])
    done
    ((pages >= 10))
}

# Read before each shell example. PATH holds only the programs that examples may really run.
set -euo pipefail
shopt -s inherit_errexit

# Any other command goes to the test, which checks it.
command_not_found_handle() {
  cat >/dev/null
  hand-over "$@"
}

# A failure counts even where the shell would overlook it, as in `echo $(curl …)`.
curl() {
  command curl --no-progress-meter --fail-with-body --connect-to "::127.0.0.1:$DOCS_PORT" "$@" ||
    { touch "$DOCS_NOTES/failed"; return 1; }
}
